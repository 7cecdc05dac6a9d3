"""Writes the world as a panorama. Cycles renders it, so a colour, an image and a sky all come out right."""

import math
from pathlib import Path
from typing import Any

import bpy

from .nodes import upstream


def write_world(world: Any, path: Path) -> list[str]:
    """Returns what is left out."""
    end = world.node_tree and world.node_tree.get_output_node("CYCLES")
    nodes = list(upstream(end.inputs)) if end else []
    scene = bpy.data.scenes.new("Panorama")
    scene.world = world
    scene.camera = bpy.data.objects.new("Panorama", bpy.data.cameras.new("Panorama"))
    scene.collection.objects.link(scene.camera)
    scene.camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)
    lens = scene.camera.data
    lens.type = "PANO"
    (lens if hasattr(lens, "panorama_type") else lens.cycles).panorama_type = "EQUIRECTANGULAR"

    render = scene.render
    render.engine = "CYCLES"
    scene.cycles.samples = 4
    scene.cycles.filter_width = 1
    scene.cycles.use_denoising = False
    render.resolution_y = 1024 if any(node.type.startswith("TEX_") for node in nodes) else 16
    render.resolution_x = 2 * render.resolution_y
    render.resolution_percentage = 100
    render.image_settings.file_format = "HDR"
    render.use_compositing = False
    bpy.ops.render.render(scene=scene.name)
    bpy.data.images["Render Result"].save_render(str(path), scene=scene)

    is_used = {
        "the world's volume": end and end.inputs["Volume"].is_linked,
        "the world's animation": end and world.node_tree.animation_data and world.node_tree.animation_data.action,
        "the light of the world, where it is not what the camera sees": any(it.type == "LIGHT_PATH" for it in nodes),
    }
    return [what for what, used in is_used.items() if used]
