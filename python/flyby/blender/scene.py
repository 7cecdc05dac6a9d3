"""A Blender scene as Flyby's symbols. Blender has z up, and Flyby y."""

import itertools
import math
import re
from collections.abc import Container
from typing import Any

from mathutils import Matrix, Vector

from ..spelling import Value

Y_UP = Matrix.Rotation(-math.pi / 2, 4, "X")
SOLID_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
LIGHT_KINDS = {"SUN": "sun", "POINT": "point", "SPOT": "spot", "AREA": "spot"}


def unused_name(item: Any, taken: Container[str]) -> str:
    words = re.findall(r"[^\W_]+", item.name.lower())
    stem = "-".join(["lamp" if item.type == "LIGHT" else "mesh", *words])
    names = (stem if number == 1 else f"{stem}-{number}" for number in itertools.count(1))
    return next(name for name in names if name not in taken)


def named(scene: Any) -> dict[str, Any]:
    """The lights and solids, by names that a script can use. Hidden ones count, so that no name changes with time."""
    found: dict[str, Any] = {}
    for item in sorted(scene.objects, key=lambda it: it.name):
        if item.type == "LIGHT" or item.type in SOLID_TYPES:
            found[unused_name(item, found)] = item
    return found


def rendered(layer_collection: Any) -> set[Any]:
    """The objects of a collection, and of those inside it, that a render would show now."""
    if layer_collection.exclude or layer_collection.collection.hide_render:
        return set()
    own = {item for item in layer_collection.collection.objects if not item.hide_render}
    return own.union(*map(rendered, layer_collection.children))


def along(prefix: str, numbers: Any) -> dict[str, Value]:
    return {prefix + axis: number for axis, number in zip("xyz", numbers, strict=True)}


def turns(rotation: Any) -> list[float]:
    """Degrees about x, y and z, to be written in the order y, x, z."""
    return [math.degrees(angle) for angle in rotation.to_euler("ZXY")]


def camera_slots(scene: Any, original: Any, depsgraph: Any) -> dict[str, Value]:
    camera = original.evaluated_get(depsgraph)
    render = scene.render
    place, rotation, _ = (Y_UP @ camera.matrix_world).decompose()
    projection = camera.calc_matrix_camera(depsgraph, x=render.resolution_x, y=render.resolution_y)
    about_x, about_y, about_z = turns(rotation)
    # An orbit can look straight down, and its centre is where a drag in the studio would turn it.
    distance = max(place.length, 1.0)
    return along("orbit.at-", place - rotation @ Vector((0, 0, distance))) | {
        "orbit.distance": distance,
        "orbit.azimuth": about_y,
        "orbit.elevation": -about_x,
        "orbit.tilt": -about_z,
        "fov": math.degrees(2 * math.atan(1 / projection[1][1])),
    }


def srgb(color: Any) -> str:
    levels = (12.92 * it if it < 0.0031308 else 1.055 * min(it, 1) ** (1 / 2.4) - 0.055 for it in color)
    return "#" + "".join(f"{round(255 * level):02x}" for level in levels)


def light_slots(name: str, light: Any, matrix: Any) -> dict[str, Value]:
    place, rotation, _ = (Y_UP @ matrix).decompose()
    back = rotation @ Vector((0, 0, 1))
    energy = max(light.energy, 0) * 2 ** getattr(light, "exposure", 0)
    # Intensity 1 makes white white. A lamp has a reach of 1, past which it fades as in Blender.
    spread = {"SUN": math.pi, "AREA": math.pi**2}.get(light.type, 4 * math.pi**2)
    slots = along(f"{name}.", back if light.type == "SUN" else place)
    slots |= {f"{name}.color": srgb(light.color), f"{name}.intensity": energy / spread}
    if light.type == "SUN":
        slots[f"{name}.size"] = math.degrees(light.angle)
    else:
        slots[f"{name}.size"] = light.size if light.type == "AREA" else 2 * light.shadow_soft_size
    if LIGHT_KINDS[light.type] == "spot":
        angle, edge = (math.degrees(light.spot_size), light.spot_blend) if light.type == "SPOT" else (179, 1)
        slots |= along(f"{name}.at-", place - back) | {f"{name}.angle": angle, f"{name}.edge": edge}
    return slots


def solid_slots(name: str, matrix: Any) -> dict[str, Value]:
    place, rotation, scale = (Y_UP @ matrix @ Y_UP.inverted()).decompose()
    return along(f"{name}-", place) | along(f"{name}-turn-", turns(rotation)) | along(f"{name}-scale-", scale)


def is_sheared(matrix: Any) -> bool:
    x, y, z = (axis.normalized() for axis in matrix.to_3x3().col)
    return bool(max(abs(x.dot(y)), abs(y.dot(z)), abs(z.dot(x))) > 0.01)


def rounded(found: dict[str, Value]) -> dict[str, Value]:
    """Blender's numbers have seven digits, and noise in the last would count as a change."""
    return {name: it if isinstance(it, str) else round(it, 5) + 0.0 for name, it in found.items()}


def slots(scene: Any, depsgraph: Any) -> dict[str, Value]:
    """What the mirror sends."""
    found = camera_slots(scene, scene.camera, depsgraph) if scene.camera else {}
    shown = rendered(depsgraph.view_layer.layer_collection)
    for name, original in named(scene).items():
        item = original.evaluated_get(depsgraph)
        if original in shown and item.type == "LIGHT":
            found |= light_slots(name, item.data, item.matrix_world)
        elif original in shown:
            found |= solid_slots(name, item.matrix_world)
    return rounded(found)
