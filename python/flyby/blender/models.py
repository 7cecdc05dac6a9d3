"""Writes a shape as a glTF file, in its own space."""

from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix

from .materials import make_plain
from .shapes import Shape


def write_model(scene: Any, shape: Shape, path: Path) -> list[str]:
    """Returns what is left out."""
    item = bpy.data.objects.new(shape.label, shape.mesh)
    item.shape_key_clear()
    item.matrix_world = shape.matrix
    scene.collection.objects.link(item)
    bpy.context.view_layer.objects.active = item
    item.select_set(True)
    left_out = make_plain(scene, item)
    item.matrix_world = Matrix()
    shape.add_targets(item)
    bpy.ops.export_scene.gltf(
        filepath=str(path), use_selection=True, use_active_scene=True, export_animations=False, export_skins=False
    )
    bpy.data.objects.remove(item)
    return left_out + shape.left_out()
