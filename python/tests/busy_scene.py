"""Builds a scene with much that an export could get wrong, exports it, and has Cycles render some of its frames.

tests/browser/peers/blender.spec.js runs this inside Blender, with a folder and the frames as its last arguments.
"""

import sys
from pathlib import Path

import bpy  # isort: skip
import addon_utils

sys.path.insert(0, str(Path(__file__).parents[1]))
addon_utils.enable("flyby", default_set=True)
folder, *frames = sys.argv[sys.argv.index("--") + 1 :]

scene = bpy.context.scene
scene.frame_start, scene.frame_end = 3, 26
scene.render.resolution_x, scene.render.resolution_y = 480, 270
scene.render.film_transparent = True
scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.3, 0.35, 0.45, 1)
bpy.data.objects.remove(bpy.data.objects["Cube"])
scene.camera.location, scene.camera.rotation_euler = (0, -17, 5), (1.35, 0, 0)


def add(kind, name, *location, **options):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(location=location, **options)
    bpy.context.object.name = name
    return bpy.context.object


def material(item):
    made = bpy.data.materials.new(item.name)
    made.use_nodes = True
    item.data.materials.append(made)
    return made.node_tree, made.node_tree.nodes["Principled BSDF"]


def move_to_collection(item, name, parent):
    collection = bpy.data.collections.new(name)
    item.users_collection[0].objects.unlink(item)
    collection.objects.link(item)
    parent.children.link(collection)
    return collection


move_to_collection(add("cube", "Hidden", -4, 0, 4), "Hidden", scene.collection).hide_render = True
parts = move_to_collection(add("monkey", "Part", 0, 0, 0, size=1.2), "Parts", scene.collection)
bpy.context.view_layer.layer_collection.children["Parts"].exclude = True
for x in (-4.5, 4.5):
    bpy.ops.object.collection_instance_add(collection=parts.name, location=(x, 0, 2.5), rotation=(0, x / 9, 0))

add("cube", "Floor", 0, 0, -0.1, scale=(5, 2, 0.1))
bpy.ops.rigidbody.object_add(type="PASSIVE")
add("cube", "Falling", 2, 0, 3.5, size=1, rotation=(0.3, 0.4, 0))
bpy.ops.rigidbody.object_add()

late = add("cone", "Late", -2, 0, 3.5, radius1=0.6, depth=1)
for frame, hidden in [(1, True), (10, False), (22, True)]:
    late.hide_render = hidden
    late.keyframe_insert("hide_render", frame=frame)
for frame, x in [(1, -3), (26, 0)]:
    late.location.x = x
    late.keyframe_insert("location", frame=frame)

rounded = add("cube", "Only in renders", 3.6, -1, 0.6, size=1.2)
rounded.modifiers.new("Round", "SUBSURF").show_viewport = False
rounded.hide_viewport = True
tree, shader = material(rounded)
gold = tree.nodes.new("ShaderNodeBsdfAnisotropic")
gold.inputs["Color"].default_value, gold.inputs["Roughness"].default_value = (1, 0.7, 0.3, 1), 0.4
tree.links.new(gold.outputs[0], tree.nodes["Material Output"].inputs["Surface"])

bent = add("cylinder", "Bent", -3.5, -1, 1, radius=0.25, end_fill_type="TRIFAN")
twist = bent.modifiers.new("Bend", "SIMPLE_DEFORM")
twist.deform_method, twist.deform_axis = "TAPER", "Z"
for frame, factor in [(1, 0), (26, 1.8)]:
    twist.factor = factor
    twist.keyframe_insert("factor", frame=frame)

tree, shader = material(add("uv_sphere", 'Chequered "ball"', -0.5, -1, 1))
bpy.ops.object.shade_smooth()
chequer = tree.nodes.new("ShaderNodeTexChecker")
chequer.inputs["Color1"].default_value, chequer.inputs["Color2"].default_value = (0.8, 0.02, 0.02, 1), (0, 0.05, 0.6, 1)
tree.links.new(chequer.outputs["Color"], shader.inputs["Base Color"])

bpy.ops.object.text_add(location=(-1, 0, 4.6), rotation=(1.57, 0, 0))
bpy.ops.object.volume_add()

bpy.ops.object.camera_add(location=(11, -11, 6), rotation=(1.3, 0, 0.8))
scene.timeline_markers.new("Front", frame=1).camera = scene.camera
scene.timeline_markers.new("Side", frame=18).camera = bpy.context.object
bpy.data.scenes.new("Another").collection.objects.link(bpy.data.objects.new("Elsewhere", bent.data))


def contents():
    return [[it.name for it in kind] for kind in (bpy.data.objects, bpy.data.materials, bpy.data.images)]


before = contents()
bpy.ops.flyby.export(directory=folder)
assert contents() == before, "the export changed the scene"

scene.render.engine = "CYCLES"
scene.cycles.samples, scene.cycles.use_denoising = 32, False
scene.view_settings.view_transform = "Standard"
for frame in range(1, scene.frame_end + 1):
    scene.frame_set(frame)
    if str(frame - scene.frame_start) in frames:
        scene.render.filepath = str(Path(folder, f"cycles-{frame - scene.frame_start}.png"))
        bpy.ops.render.render(write_still=True)
