"""Drives the add-on inside Blender, for tests/browser/peers/blender.spec.js, which answers each line with Enter."""

import json
import sys
from pathlib import Path

import bpy  # isort: skip
import addon_utils
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

sys.path.insert(0, str(Path(__file__).parents[1]))
addon_utils.enable("flyby", default_set=True)

scene = bpy.context.scene
scene.render.resolution_x, scene.render.resolution_y = 480, 360
scene.world = None
bpy.data.objects.remove(bpy.data.objects["Cube"])
# The ball is away from its object's origin, so that the object's turn and scale move it.
OFFSET = Vector((0.6, 0.3, 0.4))
bpy.ops.mesh.primitive_uv_sphere_add(radius=0.08, location=OFFSET)
bpy.ops.object.transform_apply()
ball, camera = bpy.context.object, scene.camera
ball.name = 'Bäll "1"'
glow = bpy.data.materials.new("Glow")
glow.use_nodes = True
lamp = glow.node_tree.nodes.new("ShaderNodeEmission")
glow.node_tree.links.new(lamp.outputs[0], glow.node_tree.nodes["Material Output"].inputs["Surface"])
ball.data.materials.append(glow)


def tell():
    bpy.context.view_layer.update()
    across, up, _ = world_to_camera_view(scene, camera, ball.matrix_world @ OFFSET)
    print("seen", json.dumps([across * 480, (1 - up) * 360]), flush=True)
    sys.stdin.readline()


bpy.ops.flyby.export(directory=sys.argv[-1])
tell()

bpy.ops.flyby.mirror()
camera.location, camera.rotation_euler, camera.data.lens = (5, -6, 3), (1.2, 0.4, 0.8), 35
tell()

ball.location, ball.rotation_euler, ball.scale = (-0.5, 0.4, 0.2), (0.5, 1.1, -0.7), (1.5, 0.8, 1.2)
tell()

camera.location, camera.rotation_euler = (0.3, 0.5, 9), (0, 0, 2)
bpy.data.objects["Light"].data.color = (1, 0, 0)
tell()
bpy.ops.flyby.mirror()
