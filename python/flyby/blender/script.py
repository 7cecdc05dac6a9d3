"""Writes the script that lights and poses what was sampled."""

from collections.abc import Iterator
from typing import Any

from mathutils import Matrix

from ..spelling import Value, literal
from .sampling import Actor, Take
from .scene import LIGHT_KINDS, solid_slots

# A layer has 16 lights, of which one is the world, and a script has 16 MB.
MOST_LIGHTS = 15
MOST_BYTES = 15 << 20


def spelt(value: Value) -> str:
    return value if isinstance(value, str) else literal(value)


def is_angle(symbol: str) -> bool:
    return symbol in {"orbit.azimuth", "orbit.elevation", "orbit.tilt"} or symbol[:-1].endswith("-turn-")


def keys(symbol: str, changes: dict[int, Value], jumps: set[int]) -> Iterator[str]:
    """A value that is never in `changes` stays as it was. At `jumps` it changes at once, not over the frame before."""
    (keyed, last), *rest = changes.items()
    found: list[str] = []
    for frame, value in rest:
        if is_angle(symbol) and not isinstance(value, str) and not isinstance(last, str):
            # The short way round keeps the moments between two frames right.
            value = round(value + 360 * round((last - value) / 360), 5)
        if value == last:
            continue
        if keyed < frame - 1 or not found:
            found.append(f"key {symbol} {frame - 1} {spelt(last)} linear")
        found.append(f"key {symbol} {frame} {spelt(value)} {'hold' if frame in jumps else 'linear'}")
        keyed, last = frame, value
    yield from found or [f"set {symbol} {spelt(last)}"]


def appearances(actor: Actor) -> dict[int, bool]:
    """Whether it shows at the first frame, and at each where that changes."""
    found = {0: actor.changes.get(0) is not None}
    for frame, slots in actor.changes.items():
        if (slots is not None) != next(reversed(found.values())):
            found[frame] = slots is not None
    return found


def tracks(actor: Actor) -> dict[str, dict[int, Value]]:
    found: dict[str, dict[int, Value]] = {}
    for frame, slots in actor.changes.items():
        for symbol, value in (slots or {}).items():
            found.setdefault(symbol, {})[frame] = value
    return found


def light_lines(name: str, actor: Actor) -> Iterator[str]:
    kind = LIGHT_KINDS[actor.kind]
    yield f"light {kind} 0 1 0{'' if kind == 'sun' else ' reach 1'} as {name}"
    shown = appearances(actor)
    dark: dict[int, Value] = {frame: 0 for frame, is_shown in shown.items() if not is_shown}
    for symbol, changes in tracks(actor).items():
        yield from keys(
            symbol, dict(sorted((changes | dark).items())) if symbol.endswith(".intensity") else changes, set(shown)
        )


def solid_lines(name: str, actor: Actor, take: Take) -> Iterator[str]:
    shown = appearances(actor)
    found = tracks(actor)
    # Nothing else moves a copy, so what it never changes can stand as a number.
    fixed = {
        symbol: spelt(*set(it.values())) for symbol, it in found.items() if actor.is_copy and len(set(it.values())) == 1
    }

    def terms(prefix: str, axes: str = "xyz") -> str:
        return " ".join(fixed.get(f"{name}-{prefix}{axis}", f"{name}-{prefix}{axis}") for axis in axes)

    yield f"push\n  translate {terms('')}"
    yield from (f"rotate {terms('turn-', axis)} {axis}" for axis in "yxz")
    yield f"scale {terms('scale-')}"
    weights = take.shapes[actor.kind].weights()
    comes_and_goes = shown != {0: True}
    yield f"draw {actor.kind}{f' opacity {name}-shown' * comes_and_goes}{f' as shape-of-{name}' * bool(weights)}\n  pop"
    if comes_and_goes:
        yield from keys(f"{name}-shown", {frame: float(it) for frame, it in shown.items()}, set(shown))
    for symbol, changes in found.items():
        if symbol not in fixed:
            yield from keys(symbol, changes, set(shown))
    for target, track in weights.items():
        yield from (f"key shape-of-{name}.{target} {frame} {weight} linear" for frame, weight in sorted(track.items()))


def brightness(actor: Actor) -> float:
    slots = (it for slots in actor.changes.values() for it in (slots or {}).items())
    return max(float(value) for symbol, value in slots if symbol.endswith(".intensity"))


def script(scene: Any, take: Take) -> tuple[str, list[str]]:
    """The script, and what it leaves out."""
    shot = ["orbit"]
    shot += [line for symbol, changes in tracks(take.camera).items() for line in keys(symbol, changes, take.cuts)]
    files = [f'use "blender/{name}.glb" as {name}' for name in take.shapes]
    if scene.world:
        files.append('use "blender/world.hdr" as blender-world')
        shot.append(f"light sky image blender-world{'' if scene.render.film_transparent else ' backdrop'}")

    lights = sorted(take.lights.items(), key=lambda it: (it[1].kind != "SUN", -brightness(it[1])))
    shot += [line for name, actor in lights[:MOST_LIGHTS] for line in light_lines(name, actor)]
    left_out = [f'the light "{actor.label}", since Flyby takes {MOST_LIGHTS}' for _, actor in lights[MOST_LIGHTS:]]

    size = sum(map(len, shot + files))
    for name, actor in sorted(take.solids.items(), key=lambda it: it[1].is_copy):
        lines = "\n  ".join(solid_lines(name, actor, take))
        if size + len(lines.encode()) > MOST_BYTES:
            left_out.append(f'{"some copies of " * actor.is_copy}"{actor.label}", since the script would be too long')
        else:
            size += len(lines.encode()) + 3
            shot.append(lines)
    # The mirror also moves objects that have nothing to draw.
    for name in take.objects:
        if name not in take.solids:
            shot += [f"set {symbol} 0" for symbol in solid_slots(name, Matrix())]
    body = [f"\nshot blender {scene.frame_end - scene.frame_start + 1}", *(f"  {line}" for line in shot)]
    return "\n".join(files + body) + "\n", left_out
