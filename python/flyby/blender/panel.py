"""The add-on's buttons, and the handlers that mirror the scene."""

from pathlib import Path
from typing import Any

import bpy

from ..connection import FlybyError
from ..studio import Studio
from .export import export
from .scene import slots

HANDLERS = (bpy.app.handlers.depsgraph_update_post, bpy.app.handlers.frame_change_post)

studio: Studio | None = None
last_refusal = ""
left_out: list[str] = []


@bpy.app.handlers.persistent
def mirror(scene: Any, depsgraph: Any) -> None:
    if studio:
        with studio.together():
            for name, value in slots(scene, depsgraph).items():
                studio[name] = value


def note(error: FlybyError) -> None:
    global last_refusal
    last_refusal = str(error)


def stop() -> None:
    global studio
    if studio:
        studio.close()
    studio = None


class FLYBY_OT_export(bpy.types.Operator):
    """Write the scene to a folder, as glTF with the script that loads it"""

    bl_idname = "flyby.export"
    bl_label = "Export to Flyby"
    # Blender declares a property by an annotation, which is no type.
    __annotations__ = {"directory": bpy.props.StringProperty(subtype="DIR_PATH")}

    def invoke(self, context: Any, _event: Any) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> set[str]:
        global last_refusal, left_out
        try:
            left_out = export(context, Path(bpy.path.abspath(self.directory)))
        except (OSError, ValueError) as error:
            self.report({"ERROR"}, f"Not exported: {error}")
            return {"CANCELLED"}
        last_refusal = ""
        for what in left_out:
            self.report({"WARNING"}, f"Left out: {what}")
        return {"FINISHED"}


class FLYBY_OT_mirror(bpy.types.Operator):
    """Start or stop sending the camera, the lights and the objects' transforms to the studio"""

    bl_idname = "flyby.mirror"
    bl_label = "Mirror in Flyby"

    def execute(self, context: Any) -> set[str]:
        global studio, last_refusal
        if studio:
            stop()
        else:
            studio, last_refusal = Studio(on_error=note), ""
            mirror(context.scene, context.evaluated_depsgraph_get())
        return {"FINISHED"}


class FLYBY_PT_panel(bpy.types.Panel):
    bl_label = "Flyby"
    bl_category = "Flyby"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, _context: Any) -> None:
        self.layout.operator("flyby.export", icon="EXPORT")
        self.layout.operator("flyby.mirror", icon="LINKED", depress=studio is not None)
        if studio:
            self.layout.label(text="Connected" if studio.connected else "Waiting for the studio")
        if studio and last_refusal:
            self.layout.label(text=f"Export again? {last_refusal}", icon="ERROR")
        for what in left_out:
            self.layout.label(text=f"Left out: {what}", icon="INFO")


register_classes, unregister_classes = bpy.utils.register_classes_factory(
    (FLYBY_OT_export, FLYBY_OT_mirror, FLYBY_PT_panel)
)


def register() -> None:
    register_classes()
    for handlers in HANDLERS:
        handlers.append(mirror)


def unregister() -> None:
    stop()
    for handlers in HANDLERS:
        handlers.remove(mirror)
    unregister_classes()
