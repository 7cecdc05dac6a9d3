"""Records what Blender would render at each frame. Only a render engine is shown that, so this is one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy

from ..spelling import Value
from .scene import camera_slots, is_sheared, light_slots, named, rounded, solid_slots, unused_name
from .shapes import Shape

# Flyby draws more, but a script that places each of them at every frame would be too long to open.
MOST_COPIES = 20_000
UNDRAWN = {
    "VOLUME": "volume",
    "GPENCIL": "Grease Pencil drawing",
    "GREASEPENCIL": "Grease Pencil drawing",
    "CURVES": "hair",
    "POINTCLOUD": "point cloud",
}


@dataclass
class Actor:
    """The camera, a light, or a shape in one place."""

    label: str
    # The kind of a light, or the name of a shape.
    kind: str = ""
    is_copy: bool = False
    # Its symbols at each frame where they change, counted from 0. It has none while it is hidden.
    changes: dict[int, dict[str, Value] | None] = field(default_factory=dict)
    present: dict[str, Value] | None = None
    seen_at: int = -1
    matrix: Any = None

    def record(self, frame: int, slots: dict[str, Value] | None) -> None:
        self.seen_at = frame
        if slots != self.present:
            self.changes[frame] = self.present = slots


@dataclass
class Take:
    camera: Actor = field(default_factory=lambda: Actor("the camera"))
    # The frames at which a marker changes the camera.
    cuts: set[int] = field(default_factory=set)
    lights: dict[str, Actor] = field(default_factory=dict)
    solids: dict[str, Actor] = field(default_factory=dict)
    shapes: dict[str, Shape] = field(default_factory=dict)
    # The objects that the mirror may move, whether they are drawn or not.
    objects: list[str] = field(default_factory=list)
    left_out: set[str] = field(default_factory=set)


class Recorder:
    def __init__(self, scene: Any) -> None:
        objects = named(scene)
        self.take = Take(objects=[name for name, item in objects.items() if item.type != "LIGHT"])
        self.names: dict[Any, str] = {item.name_full: name for name, item in objects.items()}
        self.taken = set(objects)
        self.copies: dict[Any, str] = {}

    def name(self, key: Any, item: Any) -> str:
        if key not in self.names:
            self.names[key] = unused_name(item, self.taken)
            self.taken.add(self.names[key])
        return self.names[key]

    def actor_name(self, instance: Any, own_name: str, is_copy: bool) -> str | None:
        if not is_copy:
            return own_name
        key = (own_name, instance.parent.original.name_full, tuple(instance.persistent_id))
        if key not in self.copies and len(self.copies) >= MOST_COPIES:
            self.take.left_out.add(f'some copies of "{instance.object.original.name}", past {MOST_COPIES:,} in all')
            return None
        return self.copies.setdefault(key, f"copy-{len(self.copies) + 1}")

    def light(self, frame: int, instance: Any) -> None:
        item = instance.object
        own_name = self.name(item.original.name_full, item.original)
        if name := self.actor_name(instance, own_name, instance.is_instance):
            actor = self.take.lights.setdefault(name, Actor(item.original.name, item.data.type))
            actor.record(frame, rounded(light_slots(name, item.data, instance.matrix_world)))

    def solid(self, frame: int, instance: Any, meshes: dict[str, list[int]]) -> None:
        """`meshes` has those of each object so far in this frame. Geometry nodes may give an object several."""
        item = instance.object
        source = item.original
        known = meshes.setdefault(source.name_full, [])
        is_new = item.data.as_pointer() not in known
        if is_new:
            known.append(item.data.as_pointer())
        ordinal = known.index(item.data.as_pointer())
        shape_name = self.name((source.name_full, ordinal) if ordinal else source.name_full, source)
        if shape_name not in self.take.shapes:
            self.take.shapes[shape_name] = Shape(item, instance.matrix_world.copy())
        if is_new:
            self.take.shapes[shape_name].record(frame, item.data)
        # Blender shows the faces of a text or a curve as a copy that stands where the object does.
        is_own_copy = instance.is_instance and instance.parent.original == source and source.type != "MESH"
        is_copy = instance.is_instance and not (is_own_copy and is_new and ordinal == 0)
        name = self.actor_name(instance, shape_name, is_copy)
        if name is None:
            return
        actor = self.take.solids.setdefault(name, Actor(source.name, shape_name, is_copy))
        if actor.present is not None and actor.matrix == instance.matrix_world:
            actor.seen_at = frame
            return
        actor.matrix = instance.matrix_world.copy()
        actor.record(frame, rounded(solid_slots(name, actor.matrix)))
        if is_sheared(actor.matrix):
            self.take.left_out.add(f'the shear of "{source.name}", which comes of a parent that is scaled unevenly')

    def frame(self, frame: int, camera: Any, depsgraph: Any) -> None:
        self.take.camera.record(frame, rounded(camera_slots(depsgraph.scene, camera, depsgraph)))
        meshes: dict[str, list[int]] = {}
        for instance in depsgraph.object_instances:
            item = instance.object
            self.take.left_out.update(object_left_out(instance))
            if not instance.show_self:
                continue
            if item.type == "LIGHT":
                self.light(frame, instance)
            elif item.type == "MESH" and item.data.polygons and is_seen(item):
                self.solid(frame, instance, meshes)
        for actor in [*self.take.lights.values(), *self.take.solids.values()]:
            if actor.seen_at != frame:
                actor.record(frame, None)


def is_seen(item: Any) -> bool:
    return bool(item.visible_camera and not item.is_holdout and not item.is_shadow_catcher)


def object_left_out(instance: Any) -> Iterator[str]:
    item = instance.object
    name = item.original.name
    if item.type in UNDRAWN:
        yield f'the {UNDRAWN[item.type]} "{name}"'
    if item.type == "MESH" and not is_seen(item):
        yield f'"{name}", which the camera does not see as itself; the command shadow-floor catches shadows'
    if not instance.is_instance:
        for system in item.particle_systems:
            if system.settings.type == "HAIR" and system.settings.render_type == "PATH":
                yield f'the hair of "{name}"'
    if item.type == "CAMERA" and item.data.dof.use_dof:
        yield f'the depth of field of "{name}"; the command aperture gives it'


def cameras(scene: Any) -> list[Any]:
    """The camera of each frame. Playing the frames also fills the caches from which a render reads its physics."""
    bodies = scene.rigidbody_world
    found = []
    for frame in range(min(scene.frame_start, bodies.point_cache.frame_start if bodies else 1), scene.frame_end + 1):
        scene.frame_set(frame)
        if frame >= scene.frame_start:
            found.append(scene.camera)
    for camera in set(found):
        if not camera or camera.type != "CAMERA":
            raise ValueError("the scene needs a perspective camera")
        if camera.data.type != "PERSP":
            raise ValueError(f'the scene needs a perspective camera, and "{camera.name}" is not one')
        if camera.data.shift_x or camera.data.shift_y:
            raise ValueError(f'Flyby\'s camera has no shift; set that of "{camera.name}" to 0')
    return found


def sample(scene: Any, view_layer: Any) -> Take:
    viewpoints = cameras(scene)
    recorder = Recorder(scene)
    recorder.take.cuts = {at for at in range(1, len(viewpoints)) if viewpoints[at] != viewpoints[at - 1]}
    failures: list[Exception] = []

    class Engine(bpy.types.RenderEngine):
        bl_idname = "FLYBY"
        bl_label = "Flyby"

        def render(self, depsgraph: Any) -> None:
            # Blender would print an exception and go on.
            try:
                for frame, camera in enumerate(viewpoints):
                    self.frame_set(scene.frame_start + frame, 0)
                    recorder.frame(frame, camera, depsgraph)
            except Exception as error:
                failures.append(error)

    bpy.utils.register_class(Engine)
    for layer in scene.view_layers:
        layer.use = layer == view_layer
    scene.render.engine = Engine.bl_idname
    scene.render.use_compositing = scene.render.use_sequencer = scene.render.use_freestyle = False
    scene.frame_set(scene.frame_start)
    bpy.ops.render.render()
    if failures:
        raise failures[0]
    return recorder.take
