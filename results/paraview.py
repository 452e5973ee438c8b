"""A run as a time series for ParaView: a .pvd file, and a folder with a .vtu for each frame."""

from pathlib import Path
from xml.etree import ElementTree

import meshio
import numpy as np

from ..model.progress import Work
from .colours import highest, joint_utilisation
from .run import Run


def write_series(run: Run, path: Path) -> Work[None]:
    (folder := path.with_name(f"{path.stem}-frames")).mkdir()
    root = ElementTree.Element("VTKFile", type="Collection", version="0.1")
    series, result = ElementTree.SubElement(root, "Collection"), run.result
    for frame, time in enumerate(result.times_s):
        yield "Writing frames", frame / len(result.times_s)
        vertices, triangles, element = run.mesh(frame)
        values = {"displacement_m": run.displacement(frame), "velocity_m_s": run.velocity(frame)}
        if result.vertical_forces_n is not None:
            values["vertical_force_n"] = result.vertical_forces_n[frame]
            values["utilisation"] = highest(run, joint_utilisation(run, frame))
        cells = {name: [own[element].astype(np.float32)] for name, own in values.items()}
        cells["element"] = [element.astype(np.int32)]
        mesh = meshio.Mesh(
            vertices.astype(np.float32), {"triangle": triangles.astype(np.int32)}, cell_data=cells
        )
        meshio.write(folder / (name := f"{frame:05}.vtu"), mesh)
        ElementTree.SubElement(
            series, "DataSet", timestep=f"{time:.6g}", file=f"{folder.name}/{name}"
        )
    ElementTree.ElementTree(root).write(path, "utf-8", xml_declaration=True)
