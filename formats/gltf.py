"""glTF and GLB: an element for each node with a mesh. The format fixes metres, and Y up."""

from pathlib import Path

import numpy as np
import trimesh

from ..model.errors import InputError
from ..model.structure import Mesh
from .meshes import Meshes


def read_gltf(path: Path) -> Meshes:
    try:
        scene = trimesh.load_scene(path, process=False, merge_primitives=True)
    except Exception as error:  # trimesh raises whatever its parsing meets
        raise InputError(
            f"{path} cannot be read as glTF ({type(error).__name__}: {error}). Export it again, "
            "without compression and with its .bin file beside it."
        ) from None
    found = Meshes(up="y")
    for node in scene.graph.nodes_geometry:
        matrix, key = scene.graph[node]
        geometry = scene.geometry[key]
        if not isinstance(geometry, trimesh.Trimesh):
            found.unread.append(f"{node}: it is made of points or lines")
            continue
        material = getattr(geometry.visual, "material", None)
        names = [getattr(own, "name", "") for own in getattr(material, "materials", [material])]
        vertices = np.asarray(geometry.vertices) @ matrix[:3, :3].T + matrix[:3, 3]
        labels = {"name": str(node), "material": "\n".join(filter(None, names))}
        found.add(Mesh(vertices, np.asarray(geometry.faces, np.int64)), labels)
    return found
