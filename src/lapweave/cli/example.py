"""The project that `lapweave init` writes: tables, images and meshes, all generated locally."""

from itertools import product
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image, ImageDraw

from lapweave._utils.errors import InputError
from lapweave._utils.files import files_at_risk

PER_CLASS = 20
SIDES = {"triangle": 3, "square": 4, "disk": 40}
OPENINGS = ("", "Hello! ", "Please help: ", "Urgent: ")
# For each topic, what a message is about and what is wrong with that.
TICKETS = {
    "billing": (
        ("my invoice", "my last bill", "the monthly fee", "my payment", "the subscription"),
        ("was charged twice", "is too high", "needs a refund", "has the wrong tax", "costs more"),
    ),
    "delivery": (
        ("my parcel", "the package", "my order", "the shipment", "your box"),
        ("never arrived", "came damaged", "went to a neighbor", "is a week late", "is in transit"),
    ),
    "login": (
        ("my password", "the login page", "my account", "the sign-in code", "my user name"),
        ("is locked", "does not work", "cannot be reset", "is not accepted", "shows an error"),
    ),
}
CONFIG = """\
# `lapweave check` validates this file, `lapweave run` runs it, and `lapweave list` shows the names.
datasets:
  spirals: {table: data/example/spirals.csv, label: arm}
  drawings: {images: data/example/drawings, size: 16} # a subfolder per class
  solids: {meshes: data/example/solids}

experiments:
  example:
    datasets: [spirals, drawings, solids]
    methods: [knn, lap, tcpa, lap+kls]
    repeats: 10
    set: {k: 6}
    sweep: {labeled: [1, 2, 4]}
    figures: [curves, samples, {kind: points, datasets: spirals}, {kind: confusion, methods: tcpa}]
    claims:
      - {method: tcpa, beats: knn, datasets: spirals}
"""


def create(folder: Path) -> None:
    config = folder / "config.yaml"
    data = folder / "data" / "example"
    advice = "give a new folder, as in `lapweave init example`"
    for path in (config, data):
        if files_at_risk(path, written={}):
            raise InputError(f"{path} exists; {advice}")
    try:
        data.mkdir(parents=True)
    except OSError as error:
        raise InputError(f"cannot make {data}: {error.strerror}; {advice}") from error
    rng = np.random.default_rng(0)
    _spirals(data / "spirals.csv", rng)
    _drawings(data / "drawings", rng)
    _solids(data / "solids", rng)
    _tickets(data / "tickets.csv", rng)
    _unsorted_drawings(data / "unsorted", rng)
    config.write_text(CONFIG)


def _spirals(path: Path, rng: np.random.Generator) -> None:
    """Three arms, with every fifth row labeled."""
    lines = ["id,x,y,arm"]
    for row in range(450):
        arm = row % 3
        along = rng.uniform(0.25, 1)
        angle = 5 * along + 2 * np.pi * arm / 3
        x, y = along * np.array([np.cos(angle), np.sin(angle)]) + rng.normal(0, 0.025, 2)
        lines.append(f"p{row},{x:.4f},{y:.4f},{('first', 'second', 'third')[arm] * (row % 5 == 0)}")
    path.write_text("\n".join(lines) + "\n")


def _tickets(path: Path, rng: np.random.Generator) -> None:
    """Messages on three topics, with no labels."""
    texts = [
        f"{opening}{subject} {problem}"
        for subjects, problems in TICKETS.values()
        for opening, subject, problem in product(OPENINGS, subjects, problems)
    ]
    lines = [f"t{row},{text}" for row, text in enumerate(rng.permutation(texts), 1)]
    path.write_text("\n".join(["id,message", *lines]) + "\n")


def _drawings(folder: Path, rng: np.random.Generator) -> None:
    for name, sides in SIDES.items():
        (folder / name).mkdir(parents=True)
        for number in range(PER_CLASS):
            _polygon(sides, rng).save(folder / name / f"{number}.png")


def _unsorted_drawings(folder: Path, rng: np.random.Generator) -> None:
    folder.mkdir()
    for number, sides in enumerate(rng.permutation([*SIDES.values()] * PER_CLASS).tolist()):
        _polygon(sides, rng).save(folder / f"{number}.png")


def _polygon(sides: int, rng: np.random.Generator) -> Image.Image:
    image = Image.new("L", (64, 64), 255)
    circle = (*rng.uniform(30, 34, 2), rng.uniform(23, 27))
    ImageDraw.Draw(image).regular_polygon(circle, sides, rng.uniform(0, 40), fill=40)
    return image


def _solids(folder: Path, rng: np.random.Generator) -> None:
    shapes = {
        "ball": trimesh.creation.icosphere(1),
        "box": trimesh.creation.box(),
        "ring": trimesh.creation.torus(1, 0.35, 12, 6),
    }
    for name, shape in shapes.items():
        (folder / name).mkdir(parents=True)
        for number in range(PER_CLASS):
            suffix = ("off", "obj", "stl", "ply")[number % 4]
            stretched = shape.copy().apply_scale(rng.uniform(0.6, 1.4, 3))
            stretched.export(folder / name / f"{number}.{suffix}")
