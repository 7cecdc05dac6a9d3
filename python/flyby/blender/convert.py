"""Turns a copy of the artist's file into a film's folder. It runs in a Blender of its own, and may spoil the copy."""

import json
import shutil
from pathlib import Path
from typing import Any

import bpy

from .materials import fill_empty_slots
from .models import write_model
from .sampling import sample
from .script import script
from .world import write_world

SCRIPT = "blender.fly"
ENTRY = "film.fly"


def settings_left_out(scene: Any) -> list[str]:
    compositor = getattr(scene, "compositing_node_group", None) or getattr(scene, "node_tree", None)
    plain_nodes = {"R_LAYERS", "COMPOSITE", "VIEWER", "GROUP_OUTPUT", "REROUTE", "FRAME"}
    is_composited = scene.render.use_compositing and compositor and {it.type for it in compositor.nodes} - plain_nodes
    is_used = {
        "the compositor's effects": is_composited,
        "Freestyle's lines": scene.render.use_freestyle,
        "motion blur; the command shutter gives it": scene.render.use_motion_blur,
        "the scene's other view layers": sum(layer.use for layer in scene.view_layers) > 1,
    }
    return [what for what, used in is_used.items() if used]


def convert(scene: Any, view_layer: Any, folder: Path) -> list[str]:
    """Writes every file but the entry, and returns what is left out."""
    left_out = settings_left_out(scene)
    take = sample(scene, view_layer)
    left_out += sorted(take.left_out)
    (folder / "blender").mkdir()
    # Whatever stays in the scene would be worked out again for each model.
    for item in list(bpy.data.objects):
        for collection in item.users_collection:
            if not collection.library:
                collection.objects.unlink(item)
    fill_empty_slots()
    for name, shape in take.shapes.items():
        try:
            left_out += write_model(scene, shape, folder / "blender" / f"{name}.glb")
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[-1]
            raise ValueError(f'Blender could not write "{shape.label}" ({cause}); hide it from renders') from error
    if scene.world:
        left_out += write_world(scene.world, folder / "blender" / "world.hdr")
    text, unwritten = script(scene, take)
    (folder / SCRIPT).write_text(text, encoding="utf-8")
    return left_out + unwritten


def deliver(made: Path, folder: Path, entry: str, left_out: list[str]) -> None:
    """Only the first export makes the entry, so that later ones leave the user's own lines alone."""
    shutil.copytree(made / "blender", folder / "blender", dirs_exist_ok=True)
    head = ["Exported from Blender. The next export replaces this file.", *(f"Left out: {it}" for it in left_out)]
    comments = "".join(f"; {' '.join(line.split())}\n" for line in head)
    (folder / SCRIPT).write_text(comments + (made / SCRIPT).read_text(encoding="utf-8"), encoding="utf-8")
    if not (folder / ENTRY).exists():
        (folder / ENTRY).write_text(entry, encoding="utf-8")


def main(order: dict[str, Any]) -> None:
    bpy.ops.wm.open_mainfile(filepath=order["copy"], use_scripts=order["runs_scripts"], load_ui=False)
    scene = bpy.data.scenes[order["scene"]]
    view_layer = scene.view_layers[order["view_layer"]]
    for window in bpy.context.window_manager.windows:
        window.scene = scene
        window.view_layer = view_layer
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    render = scene.render
    fps = round(render.fps / render.fps_base, 3)
    background = "background none\n" if render.film_transparent else ""
    entry = (
        f'size {render.resolution_x} {render.resolution_y}\nfps {fps:g}\n{background}samples 32\n\nload "{SCRIPT}"\n'
    )
    made = Path(order["copy"]).parent
    answer: dict[str, Any]
    try:
        left_out = convert(scene, view_layer, made)
        left_out += [f'the paint on the image "{name}" that is not yet saved' for name in order["unsaved"]]
        if bpy.app.autoexec_fail:
            left_out.append("drivers that run Python; allow them with Auto Run Python Scripts in the preferences")
        left_out = list(dict.fromkeys(left_out))
        deliver(made, Path(order["folder"]), entry, left_out)
        answer = {"left_out": left_out}
    except (OSError, ValueError) as error:
        answer = {"error": str(error)}
    Path(order["answer"]).write_text(json.dumps(answer), encoding="utf-8")
