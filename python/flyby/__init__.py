"""Changes a film while it plays in the Flyby studio. Inside Blender, this package is also the add-on."""

from .connection import FlybyError, NotConnected
from .studio import Proxy, Studio

__all__ = ["FlybyError", "NotConnected", "Proxy", "Studio"]

bl_info = {
    "name": "Flyby",
    "description": "Exports a scene to Flyby, and mirrors its camera, lights and objects there",
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Flyby",
    "category": "Import-Export",
}


def register() -> None:
    from .blender import panel

    panel.register()


def unregister() -> None:
    from .blender import panel

    panel.unregister()
