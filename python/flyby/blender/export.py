"""Exports the open file. A second Blender works on a copy of it, so the artist's own scene is never changed."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy

PACKAGE = Path(__file__).parents[1]


def export(context: Any, folder: Path) -> list[str]:
    """Returns a sentence for each thing that is left out."""
    with tempfile.TemporaryDirectory() as scratch:
        order = {
            "copy": str(Path(scratch, "copy.blend")),
            "answer": str(Path(scratch, "answer.json")),
            "folder": str(folder),
            "scene": context.scene.name,
            "view_layer": context.view_layer.name,
            "runs_scripts": context.preferences.filepaths.use_scripts_auto_execute and not bpy.app.autoexec_fail,
            "unsaved": [image.name for image in bpy.data.images if image.is_dirty and image.users],
        }
        bpy.ops.wm.save_as_mainfile(filepath=order["copy"], copy=True, compress=False)
        module = f"{PACKAGE.name}.blender.convert"
        program = f"import importlib, sys; sys.path.insert(0, {str(PACKAGE.parent)!r}); "
        program += f"importlib.import_module({module!r}).main({order!r})"
        # As a Python module, Blender has no program of its own.
        blender = [bpy.app.binary_path, "--background", "--factory-startup", "--python-expr"]
        command = [*(blender if bpy.app.binary_path else [sys.executable, "-c"]), program]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
        )
        if not Path(order["answer"]).exists():
            sys.stderr.write(done.stdout + done.stderr)
            raise ValueError("Blender stopped while it read the scene; the system console says why")
        answer = json.loads(Path(order["answer"]).read_text(encoding="utf-8"))
    if "error" in answer:
        raise ValueError(answer["error"])
    return list(answer["left_out"])
