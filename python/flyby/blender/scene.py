"""A Blender scene as Flyby's symbols. Blender has z up, and Flyby y."""

import math
import re
from typing import Any

from mathutils import Matrix, Vector

from ..spelling import Value

Y_UP = Matrix.Rotation(-math.pi / 2, 4, "X")
SOLID_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
LIGHT_KINDS = {"SUN": "sun", "POINT": "point", "SPOT": "spot", "AREA": "spot"}


def named(scene: Any) -> dict[str, Any]:
    """The lights and solids that render, by names that a script can use."""
    found: dict[str, Any] = {}
    for item in sorted(scene.objects, key=lambda it: it.name):
        if not item.hide_render and (item.type == "LIGHT" or item.type in SOLID_TYPES):
            words = re.findall(r"[^\W_]+", item.name.lower())
            stem = "-".join(["lamp" if item.type == "LIGHT" else "mesh", *words])
            names = (stem if count == 1 else f"{stem}-{count}" for count in range(1, len(found) + 2))
            found[next(name for name in names if name not in found)] = item
    return found


def along(prefix: str, numbers: Any) -> dict[str, Value]:
    return {prefix + axis: number for axis, number in zip("xyz", numbers, strict=True)}


def turns(rotation: Any) -> list[float]:
    """Degrees about x, y and z, to be written in the order y, x, z."""
    return [math.degrees(angle) for angle in rotation.to_euler("ZXY")]


def camera_slots(scene: Any, depsgraph: Any) -> dict[str, Value]:
    camera, render = scene.camera.evaluated_get(depsgraph), scene.render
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


def light_slots(name: str, item: Any) -> dict[str, Value]:
    light, (place, rotation, _) = item.data, (Y_UP @ item.matrix_world).decompose()
    back, energy = rotation @ Vector((0, 0, 1)), max(light.energy, 0)
    # Intensity 1 makes white white. A lamp has a reach of 1, past which it fades as in Blender.
    spread = {"SUN": math.pi, "AREA": math.pi**2}.get(light.type, 4 * math.pi**2)
    slots = along(f"{name}.", back if light.type == "SUN" else place)
    slots |= {f"{name}.color": srgb(light.color), f"{name}.intensity": energy / spread}
    if LIGHT_KINDS[light.type] == "spot":
        angle, edge = (math.degrees(light.spot_size), light.spot_blend) if light.type == "SPOT" else (179, 1)
        slots |= along(f"{name}.at-", place - back) | {f"{name}.angle": angle, f"{name}.edge": edge}
    return slots


def solid_slots(name: str, item: Any) -> dict[str, Value]:
    place, rotation, scale = (Y_UP @ item.matrix_world @ Y_UP.inverted()).decompose()
    return along(f"{name}-", place) | along(f"{name}-turn-", turns(rotation)) | along(f"{name}-scale-", scale)


def slots(scene: Any, depsgraph: Any) -> dict[str, Value]:
    found = camera_slots(scene, depsgraph) if scene.camera else {}
    for name, item in named(scene).items():
        found |= (light_slots if item.type == "LIGHT" else solid_slots)(name, item.evaluated_get(depsgraph))
    # Blender's numbers have seven digits, and noise in the last would be sent as a change.
    return {name: it if isinstance(it, str) else round(it, 5) + 0.0 for name, it in found.items()}
