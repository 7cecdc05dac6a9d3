"""Writes a scene as a glTF file for each solid, and the script that lights and poses them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ..spelling import Value, literal
from .scene import LIGHT_KINDS, named, slots

SCRIPT = "blender.fly"
ENTRY = "film.fly"


def write_mesh(context: Any, item: Any, path: Path) -> bool:
    """Writes the solid as it is now, in its own space. Returns whether it has any faces."""
    mesh = bpy.data.meshes.new_from_object(item.evaluated_get(context.evaluated_depsgraph_get()))
    twin, selected = bpy.data.objects.new(item.name, mesh), list(context.selected_objects)
    try:
        context.scene.collection.objects.link(twin)
        for other in selected:
            other.select_set(False)
        twin.select_set(True)
        if has_faces := len(mesh.polygons) > 0:
            bpy.ops.export_scene.gltf(filepath=str(path), use_selection=True, export_animations=False)
        return has_faces
    finally:
        bpy.data.objects.remove(twin)
        bpy.data.meshes.remove(mesh)
        for other in selected:
            other.select_set(True)


def tracks(context: Any) -> dict[str, list[Value]]:
    """Each symbol's value at each frame, or just one if nothing is animated."""
    scene, present = context.scene, context.scene.frame_current
    moves = any(it.animation_data or getattr(it.data, "animation_data", None) for it in scene.objects)
    found: dict[str, list[Value]] = {}
    for frame in range(scene.frame_start, scene.frame_end + 1) if moves else [present]:
        scene.frame_set(frame)
        for name, value in slots(scene, context.evaluated_depsgraph_get()).items():
            found.setdefault(name, []).append(value)
    scene.frame_set(present)
    return found


def values(name: str, track: list[Value]) -> Iterator[str]:
    spelt = [value if isinstance(value, str) else literal(value) for value in track]
    if len(set(spelt)) == 1:
        yield f"set {name} {spelt[0]}"
        return
    for frame, value in enumerate(spelt):
        if len(set(spelt[max(frame - 1, 0) : frame + 2])) > 1:
            yield f"key {name} {frame} {value} linear"


def drawing(name: str, item: Any, has_mesh: bool) -> Iterator[str]:
    if item.type == "LIGHT":
        kind = LIGHT_KINDS[item.data.type]
        yield f"light {kind} 0 1 0{'' if kind == 'sun' else ' reach 1'} as {name}"
    elif has_mesh:
        yield f"push\n  translate {name}-x {name}-y {name}-z"
        yield from (f"rotate {name}-turn-{axis} {axis}" for axis in "yxz")
        yield f"scale {name}-scale-x {name}-scale-y {name}-scale-z\n  draw {name}\n  pop"


def export(context: Any, folder: Path) -> None:
    """Only the first export makes film.fly, so that later ones leave the user's own lines alone."""
    scene, render, items = context.scene, context.scene.render, named(context.scene)
    if not scene.camera or scene.camera.data.type != "PERSP":
        raise ValueError("the scene needs a perspective camera")
    if scene.camera.data.shift_x or scene.camera.data.shift_y:
        raise ValueError("Flyby's camera has no shift; set it to 0")
    (folder / "blender").mkdir(parents=True, exist_ok=True)
    solids = (name for name, item in items.items() if item.type != "LIGHT")
    meshes = [name for name in solids if write_mesh(context, items[name], folder / "blender" / f"{name}.glb")]
    shot = ["orbit", "light sky intensity 0.05"] if len(items) > len(meshes) else ["orbit"]
    shot += [line for name, item in items.items() for line in drawing(name, item, name in meshes)]
    shot += [line for name, track in tracks(context).items() for line in values(name, track)]
    lines = [
        "; Exported from Blender. The next export replaces this file.",
        *(f'use "blender/{name}.glb" as {name}' for name in meshes),
        f"\nshot blender {scene.frame_end - scene.frame_start + 1}",
        *(f"  {line}" for line in shot),
    ]
    (folder / SCRIPT).write_text("\n".join(lines) + "\n", encoding="utf-8")
    if not (folder / ENTRY).exists():
        size, fps = f"{render.resolution_x} {render.resolution_y}", round(render.fps / render.fps_base, 3)
        (folder / ENTRY).write_text(f'size {size}\nfps {fps:g}\n\nload "{SCRIPT}"\n', encoding="utf-8")
