"""Reading meshes, and sampling points on their surfaces."""

import re
from io import BytesIO

import numpy as np
import trimesh

from lapweave._utils.errors import InputError
from lapweave.data.io.damage import reading
from lapweave.data.io.listing import DataFile

# A face with a relative index, or a vertex or face that is indented or set off by a tab.
IRREGULAR_OBJ = re.compile(rb"\n(?:f [^\n\\-]*[-\\]|[ \t]+[vf]\s|[vf]\t)")


def read_triangles(file: DataFile) -> np.ndarray:
    with reading(f"the mesh {file.path}"):
        kind, data = file.path.suffix.lower()[1:], file.read()
        if kind == "obj" and IRREGULAR_OBJ.search(b"\n" + data):
            data = _regular_obj(data)
        mesh = trimesh.load_mesh(BytesIO(data), kind, process=False, skip_materials=True)
        return np.asarray(mesh.vertices, float)[np.asarray(mesh.faces, int).reshape(-1, 3)]


def _regular_obj(data: bytes) -> bytes:
    """Only the vertices and faces, with absolute indices.

    A negative index counts back from the vertices read so far. trimesh counts from the file's last.
    """
    vertices: list[str] = []
    faces: list[str] = []
    for line in re.sub(r"\\\r?\n", " ", data.decode("utf-8-sig", "replace")).splitlines():
        match line.partition("#")[0].split():
            case ["v", *position]:
                vertices.append(" ".join(["v", *position[:3]]))
            case ["f", *corners]:
                indices = [int(corner.partition("/")[0]) for corner in corners]
                indices = [i + len(vertices) + 1 if i < 0 else i for i in indices]
                if min(indices) < 1:
                    raise ValueError(f"the face {line.strip()!r} refers to no vertex")
                faces.append(" ".join(["f", *map(str, indices)]))
    return "\n".join(vertices + faces).encode()


def surface_points(file: DataFile, count: int) -> np.ndarray:
    """Sample uniformly by area. All meshes use one seed, so names and order don't matter."""
    corners = read_triangles(file).reshape(-1, 3, 3)
    sides = corners[:, 1:] - corners[:, :1]
    areas = np.cumsum(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1))
    if not len(areas) or not 0 < areas[-1] < np.inf:
        raise InputError(f"the mesh {file.path} has no area, or a coordinate that is not finite")
    rng = np.random.RandomState(0)
    # Stratified sampling, one point per equal share of the area, has less noise than plain draws.
    faces = np.searchsorted(areas, (np.arange(count) + rng.rand(count)) / count * areas[-1])
    uv = rng.rand(count, 2)
    uv = np.where(uv.sum(axis=1, keepdims=True) > 1, 1 - uv, uv)
    return corners[faces, 0] + np.einsum("ij,ijk->ik", uv, sides[faces])


def silhouette(file: DataFile, size: int) -> np.ndarray:
    """A picture of the mesh from its widest side, darker where nearer."""
    points = surface_points(file, 30 * size**2)
    points -= points.mean(axis=0)
    points = points @ np.linalg.eigh(points.T @ points)[1]
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    depth, row, column = ((points / np.abs(points).max() + 1) / 2).T
    image = np.ones((size, size))
    spots = (row * (size - 1)).astype(int), (column * (size - 1)).astype(int)
    np.minimum.at(image, spots, 0.7 * (depth - depth.min()) / (np.ptp(depth) or 1))
    return image
