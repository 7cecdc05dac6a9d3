"""Reads a material's nodes: what each shader says of the surface, and whether glTF can say the same."""

from collections.abc import Iterator
from typing import Any

# Each property of a surface, with the names that its socket has on the Principled shader in one Blender or another.
SOCKETS = {
    "color": ("Base Color",),
    "metal": ("Metallic",),
    "rough": ("Roughness",),
    "alpha": ("Alpha",),
    "glass": ("Transmission Weight", "Transmission"),
    "glow": ("Emission Color", "Emission"),
}
WHITE = (1.0, 1.0, 1.0, 1.0)
BLACK = (0.0, 0.0, 0.0, 1.0)
MATT: dict[str, Any] = {"color": "Color", "metal": 0.0, "rough": 1.0, "alpha": 1.0, "glass": 0.0, "glow": BLACK}
POLISHED = MATT | {"metal": 1.0, "rough": "Roughness"}
CLEAR = MATT | {"glass": 1.0, "rough": "Roughness"}
# The other shaders, each with the socket or the number that gives each property.
SHADERS = {
    "BSDF_GLOSSY": POLISHED,
    "BSDF_ANISOTROPIC": POLISHED,
    "BSDF_METALLIC": POLISHED | {"color": "Base Color"},
    "BSDF_GLASS": CLEAR,
    "BSDF_REFRACTION": CLEAR,
    "BSDF_TRANSPARENT": MATT | {"alpha": 0.0},
    "EMISSION": MATT | {"color": BLACK, "glow": "Color"},
}


def socket(node: Any, names: tuple[str, ...]) -> Any:
    return next((node.inputs[name] for name in names if name in node.inputs), None)


def is_shader(node: Any) -> bool:
    return bool(node.type.startswith("BSDF_") or node.type in {"EMISSION", "SUBSURFACE_SCATTERING", "EEVEE_SPECULAR"})


def source(shader: Any, quality: str) -> Any:
    """The socket or the value that gives one property of a shader's surface."""
    if shader.type == "BSDF_PRINCIPLED":
        return socket(shader, SOCKETS[quality])
    found = SHADERS.get(shader.type, MATT)[quality]
    return (socket(shader, (found, "Base Color")) or WHITE) if isinstance(found, str) else found


def constant(given: Any) -> Any:
    """The value of what `source` returned, or None if nodes work it out."""
    if not hasattr(given, "is_linked"):
        return given
    value: Any = None if given.is_linked else given.default_value
    return tuple(value) if hasattr(value, "__len__") else value


def output(material: Any) -> Any:
    return material.node_tree and material.use_nodes and material.node_tree.get_output_node("CYCLES")


def upstream(sockets: Any) -> Iterator[Any]:
    """Each node that feeds some sockets, those in groups too."""
    seen: set[Any] = set()
    waiting = list(sockets)
    while waiting:
        for node in {link.from_node for link in waiting.pop().links} - seen:
            seen.add(node)
            yield node
            inner = node.node_tree.nodes if node.type == "GROUP" and node.node_tree else []
            waiting += [*node.inputs, *(it for end in inner if end.type == "GROUP_OUTPUT" for it in end.inputs)]


def only_places_an_image(node: Any) -> bool:
    if node.type == "TEX_IMAGE":
        return bool(node.projection == "FLAT" and node.image and node.image.source != "TILED")
    if node.type == "TEX_COORD":
        return all(it.name == "UV" for it in node.outputs if it.is_linked)
    if node.type == "MAPPING":
        return node.vector_type == "POINT" and not any(it.is_linked for it in node.inputs[1:])
    if node.type in {"NORMAL_MAP", "SEPARATE_COLOR", "SEPRGB"}:
        return all(link.from_node.type == "TEX_IMAGE" for it in node.inputs for link in it.links)
    return False


def is_plain(material: Any) -> bool:
    """Whether it is one Principled shader with numbers and images, which Blender's glTF exporter writes rightly."""
    end = output(material)
    if not end or not end.inputs["Surface"].is_linked:
        return True
    shader = end.inputs["Surface"].links[0].from_node
    if shader.type != "BSDF_PRINCIPLED" or end.inputs["Displacement"].is_linked:
        return False
    return all(map(only_places_an_image, upstream(shader.inputs)))
