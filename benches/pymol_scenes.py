"""Ray-traces the benchmark's views in PyMOL, and prints its times and the volumes of its surfaces as JSON.

PyMOL runs it, with the folder of the samples, a folder for the pictures, and a number of threads.
"""

import json
import sys
import time
from pathlib import Path

import numpy
from pymol import cmd

samples, out = Path(sys.argv[1]), Path(sys.argv[2])
ROUNDS = 3


def start(*names: str) -> None:
    cmd.reinitialize()
    cmd.set("max_threads", int(sys.argv[3]))
    cmd.set("ray_opaque_background", 1)
    cmd.bg_color("white")
    for name, own in zip(names, ["protein", "drug"], strict=False):
        cmd.load(str(samples / name), own)
    cmd.remove("solvent")
    cmd.hide()


def look(selection: str, distance: float, about_y: float, about_x: float) -> list[float]:
    """Aims at the middle of a selection, and gives where that is from the middle of the first file."""
    centre = cmd.get_coords(selection).mean(axis=0)
    cmd.set_view([1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, -distance, *centre, 10, 2 * distance + 100, -20])
    cmd.turn("y", about_y)
    cmd.turn("x", about_x)
    cmd.set("depth_cue", 0)
    return [float(part) for part in centre - cmd.get_coords("protein").mean(axis=0)]


def trace(name: str) -> float:
    """Gives the median of the milliseconds that `ray` takes, once the geometry has been built."""
    times = []
    for _ in range(ROUNDS + 1):
        started = time.perf_counter()
        cmd.ray(1920, 1080)
        times.append(1000 * (time.perf_counter() - started))
    cmd.png(str(out / f"{name}-pymol.png"))
    return float(numpy.median(times[1:]))


def volume(name: str) -> float:
    start(name)
    cmd.show("surface", "polymer")
    lines = cmd.get_mtl_obj()[1].splitlines()
    corners = numpy.array([line.split()[1:] for line in lines if line.startswith("v ")], float)
    faces = [[int(corner.split("/")[0]) - 1 for corner in line.split()[1:]] for line in lines if line.startswith("f ")]
    return float(abs(numpy.linalg.det((corners - corners.mean(axis=0))[faces]).sum()) / 6)


views = {}
start("1lee.pdb")
cmd.show("cartoon")
cmd.show("sticks", "organic")
cmd.spectrum("count", "rainbow", "polymer")
views["1lee"] = {"shift": look("protein", 185, 60, 20), "milliseconds": trace("1lee")}

start("2vts-protein.pdb", "2vts-docking.sdf")
cmd.show("surface", "protein")
cmd.color("skyblue", "protein")
cmd.show("sticks", "drug")
cmd.color("green", "drug and elem C")
views["2vts"] = {"shift": look("drug", 70, -60, 25), "milliseconds": trace("2vts")}

volumes = {name: volume(name) for name in ["1CRN.cif.gz", "1lee.pdb", "2vts-protein.pdb"]}
(out / "pymol.json").write_text(json.dumps({"views": views, "volumes": volumes}))
