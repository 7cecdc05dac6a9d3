"""Makes an object's materials such as glTF holds. Cycles bakes whatever nodes work out into images."""

from collections.abc import Iterator
from typing import Any

import bpy

from .nodes import BLACK, SOCKETS, constant, is_plain, is_shader, output, socket, source, upstream

SIDE = 1024
ATLAS = "Flyby"
SETTINGS = "glTF Material Output"
STRENGTH = ("Emission Strength", "Strength")
# What these give changes with the eye, so no image holds it.
VIEWED = {"FRESNEL", "LAYER_WEIGHT", "LIGHT_PATH", "CAMERA", "SHADERTORGB"}


def left_out(material: Any) -> Iterator[str]:
    name = f'the material "{material.name}"'
    if any(it and it.animation_data and it.animation_data.action for it in [material, material.node_tree]):
        yield f"the animation of {name}"
    if not (end := output(material)):
        return
    if end.inputs["Volume"].is_linked:
        yield f"the volume of {name}"
    for node in upstream(end.inputs):
        if node.type in VIEWED:
            yield f"what changes with the view in {name}"
        if node.type == "TEX_IMAGE" and node.image and not node.image.size[0]:
            yield f'the image "{node.image.name}", whose file is missing'


def new_material(name: str) -> Any:
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    return material


def fill_empty_slots() -> None:
    """Blender renders them pale grey. Its exporter makes them white, or fails on them in any mesh of the file."""
    grey = new_material("Default")
    for mesh in bpy.data.meshes:
        if not mesh.materials:
            mesh.materials.append(grey)
        for at, material in enumerate(mesh.materials):
            mesh.materials[at] = material or grey


def own_copy(material: Any) -> Any:
    copy = material.copy()
    waiting = [copy.node_tree]
    while waiting:
        for node in waiting.pop().nodes:
            if node.type == "GROUP" and node.node_tree:
                node.node_tree = node.node_tree.copy()
                waiting.append(node.node_tree)
    return copy


def feed(target: Any, given: Any) -> None:
    """Gives a socket a value, or whatever feeds another socket."""
    for link in target.links:
        target.id_data.links.remove(link)
    value = constant(given)
    if value is None:
        target.id_data.links.new(given.links[0].from_socket, target)
    else:
        target.default_value = (value, value, value, 1) if target.type == "RGBA" and isinstance(value, float) else value


class Recipe:
    """A material whose shaders are replaced by lamps that show one property, so that Cycles does all the mixing."""

    def __init__(self, material: Any) -> None:
        self.working = own_copy(material)
        end = output(self.working)
        self.shaders = [node for node in upstream([end.inputs["Surface"]]) if is_shader(node)]
        normals = [socket(shader, ("Normal",)) for shader in self.shaders]
        self.is_bumpy = any(it and it.is_linked for it in [*normals, end.inputs["Displacement"]])
        self.lamps: list[Any] = []
        self.target = self.working.node_tree.nodes.new("ShaderNodeTexImage")
        self.working.node_tree.nodes.active = self.target
        strengths = [socket(shader, STRENGTH) for shader in self.shaders]
        self.peak = max([1.0, *(constant(it) or 0.0 for it in strengths if it)])

        self.result = new_material(material.name)
        self.result.use_backface_culling = material.use_backface_culling
        self.surface = output(self.result).inputs["Surface"].links[0].from_node
        # Properties that are never baked, such as the coat and the index, are those of the first shader.
        for given in (it for shader in self.shaders[:1] for it in shader.inputs if it.name in self.surface.inputs):
            if given.type == "VALUE" and not given.is_linked:
                feed(self.surface.inputs[given.name], given)
        self.surface.inputs["Emission Strength"].default_value = self.peak

    def even(self, quality: str) -> Any:
        """The value of a property that is the same all over, or else None."""
        values = {constant(source(shader, quality)) for shader in self.shaders}
        if quality == "color" and None not in values and {it.type for it in self.shaders} == {"BSDF_GLASS"}:
            # This shader tints light at each face, and glTF's glass once for both.
            values = {tuple(part**2 for part in color) for color in values}
        if quality == "glow":
            strengths = [constant(socket(shader, STRENGTH) or 0.0) for shader in self.shaders]
            if values == {BLACK} or not any(it != 0 for it in strengths):
                return BLACK
            if set(strengths) != {self.peak}:
                return None
        return values.pop() if len(values) == 1 else None

    def show(self, quality: str) -> None:
        for shader in self.shaders[len(self.lamps) :]:
            lamp = shader.id_data.nodes.new("ShaderNodeEmission")
            share = shader.id_data.nodes.new("ShaderNodeMath")
            share.operation = "DIVIDE"
            shader.id_data.links.new(share.outputs[0], lamp.inputs["Strength"])
            for target in [link.to_socket for link in shader.outputs[0].links]:
                shader.id_data.links.new(lamp.outputs[0], target)
            self.lamps.append((lamp, share))
        for shader, (lamp, share) in zip(self.shaders, self.lamps, strict=True):
            feed(lamp.inputs["Color"], source(shader, quality))
            feed(share.inputs[0], (socket(shader, STRENGTH) or 0.0) if quality == "glow" else self.peak)
            feed(share.inputs[1], self.peak)

    def use(self, quality: str, image: Any) -> None:
        tree = self.result.node_tree
        points = tree.nodes.new("ShaderNodeUVMap")
        points.uv_map = ATLAS
        texture = tree.nodes.new("ShaderNodeTexImage")
        texture.image = image
        tree.links.new(points.outputs[0], texture.inputs["Vector"])
        if quality == "normal":
            normals = tree.nodes.new("ShaderNodeNormalMap")
            normals.uv_map = ATLAS
            tree.links.new(texture.outputs["Color"], normals.inputs["Color"])
            tree.links.new(normals.outputs[0], self.surface.inputs["Normal"])
        else:
            tree.links.new(texture.outputs["Color"], socket(self.surface, SOCKETS[quality]))


def unwrap(scene: Any, mesh: Any) -> None:
    """Adds texture points at which no two faces overlap, and readies the scene for baking."""
    scene.render.engine = "CYCLES"
    scene.cycles.device = "CPU"
    scene.cycles.samples = 4
    scene.cycles.use_denoising = False
    mesh.uv_layers.active = mesh.uv_layers.new(name=ATLAS)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.reveal()
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.uv.smart_project(island_margin=4 / SIDE, correct_aspect=False, scale_to_bounds=True)
    bpy.ops.object.mode_set(mode="OBJECT")


def bake(scene: Any, mesh: Any, recipes: dict[int, Recipe]) -> None:
    """Fills in the recipes' results. The normals come first, since they need the true shaders."""
    unused = bpy.data.materials.new("Unused")
    for quality in ["normal", *SOCKETS]:
        wanted = {}
        for at, recipe in recipes.items():
            if recipe.is_bumpy if quality == "normal" else recipe.even(quality) is None:
                wanted[at] = recipe
            elif quality != "normal":
                feed(socket(recipe.surface, SOCKETS[quality]), recipe.even(quality))
        if not wanted:
            continue
        if ATLAS not in mesh.uv_layers:
            unwrap(scene, mesh)
        for at in range(len(mesh.materials)):
            mesh.materials[at] = wanted[at].working if at in wanted else unused
        for recipe in wanted.values():
            recipe.target.image = bpy.data.images.new(quality, SIDE, SIDE, is_data=quality not in {"color", "glow"})
            if quality != "normal":
                recipe.show(quality)
        bpy.ops.object.bake(type="NORMAL" if quality == "normal" else "EMIT", uv_layer=ATLAS, margin=16)
        for recipe in wanted.values():
            recipe.target.image.pack()
            recipe.use(quality, recipe.target.image)


def thicken(material: Any) -> None:
    """Blender's glass is solid, and the exporter reads that from a group of a certain name."""
    group = bpy.data.node_groups.get(SETTINGS) or bpy.data.node_groups.new(SETTINGS, "ShaderNodeTree")
    node = material.node_tree.nodes.new("ShaderNodeGroup")
    node.node_tree = group
    if "Thickness" not in node.inputs and hasattr(group, "interface"):
        group.interface.new_socket("Thickness", socket_type="NodeSocketFloat")
    elif "Thickness" not in node.inputs:
        group.inputs.new("NodeSocketFloat", "Thickness")
    node.inputs["Thickness"].default_value = 1


def finish(material: Any) -> None:
    end = output(material)
    for shader in (link.from_node for link in (end.inputs["Surface"].links if end else [])):
        if constant(source(shader, "alpha")) != 1 and material.blend_method == "OPAQUE":
            material.blend_method = "BLEND"
        if constant(source(shader, "glass")) != 0 and not any(it.type == "GROUP" for it in material.node_tree.nodes):
            thicken(material)


def make_plain(scene: Any, item: Any) -> list[str]:
    """Changes the mesh of the active object, and returns what is left out."""
    mesh = item.data
    materials = list(mesh.materials)
    notes = [note for material in materials for note in left_out(material)]
    recipes = {at: Recipe(material) for at, material in enumerate(materials) if not is_plain(material)}
    first_points = next((layer.name for layer in mesh.uv_layers if layer.active_render), None)
    bake(scene, mesh, recipes)
    for at, material in enumerate(materials):
        mesh.materials[at] = recipes[at].result if at in recipes else material
        finish(mesh.materials[at])
    # The exporter would write these although no material now uses them, and Flyby would show them.
    while mesh.color_attributes:
        mesh.color_attributes.remove(mesh.color_attributes[0])
    for name in {layer.name for layer in mesh.uv_layers} - {first_points, ATLAS}:
        mesh.uv_layers.remove(mesh.uv_layers[name])
    return notes
