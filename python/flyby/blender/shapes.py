"""A mesh over time. Each new form that it takes, by an armature, cloth or anything else, becomes a morph target."""

import itertools
from typing import Any

import bpy
import numpy

# The corners of faces, over all forms of one mesh. Its file may take 24 bytes for each.
MOST_CORNERS = 8_000_000


def positions(mesh: Any) -> bytes:
    found = numpy.empty(3 * len(mesh.vertices), numpy.float32)
    mesh.vertices.foreach_get("co", found)
    return bytes(found.tobytes())


def counts(mesh: Any) -> tuple[int, int]:
    return len(mesh.vertices), len(mesh.loops)


class Shape:
    def __init__(self, item: Any, matrix: Any) -> None:
        self.label: str = item.original.name
        self.mesh = bpy.data.meshes.new_from_object(item)
        # A slot's material may belong to the object rather than to its mesh.
        for at, slot in enumerate(item.material_slots[: len(self.mesh.materials)]):
            self.mesh.materials[at] = slot.material and slot.material.original
        # A texture may depend on where the object first stands.
        self.matrix = matrix
        self.first = positions(self.mesh)
        self.frames: dict[int, bytes] = {}
        # Equal forms share their bytes.
        self.known = {self.first: self.first}
        # A mesh with too many forms keeps only those of every so many frames.
        self.stride = 1
        self.changes_faces = False

    def record(self, frame: int, mesh: Any) -> None:
        if counts(mesh) != counts(self.mesh):
            self.changes_faces = True
        elif frame % self.stride == 0:
            form = positions(mesh)
            self.frames[frame] = self.known.setdefault(form, form)
        while len(self.known) > 2 and len(self.known) * len(self.mesh.loops) > MOST_CORNERS:
            self.stride *= 2
            self.frames = {at: form for at, form in self.frames.items() if at % self.stride == 0}
            self.known = {form: form for form in [self.first, *self.frames.values()]}

    def targets(self) -> dict[bytes, str]:
        """The name of each form but the first."""
        forms = [] if self.changes_faces else list(self.known)[1:]
        return {form: f"form-{number}" for number, form in enumerate(forms, 1)}

    def weights(self) -> dict[str, dict[int, float]]:
        """The keys of each target."""
        names = self.targets()
        found: dict[str, dict[int, float]] = {name: {} for name in names.values()}
        for (start, before), (end, after) in itertools.pairwise(self.frames.items()):
            if before is not after and before in names:
                found[names[before]] |= {start: 1, end: 0}
            if before is not after and after in names:
                found[names[after]] |= {start: 0, end: 1}
        return found

    def add_targets(self, item: Any) -> None:
        for form, name in self.targets().items():
            if not item.data.shape_keys:
                item.shape_key_add(name="Basis")
            target = item.shape_key_add(name=name, from_mix=False)
            target.value = 0
            target.data.foreach_set("co", numpy.frombuffer(form, numpy.float32))

    def left_out(self) -> list[str]:
        if self.changes_faces:
            return [f'the changes of "{self.label}", whose faces come and go; it keeps its first shape']
        return [f'the shapes of "{self.label}" between one frame in {self.stride} and the next'] * (self.stride > 1)
