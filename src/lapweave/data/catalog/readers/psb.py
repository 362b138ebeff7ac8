"""The Princeton Shape Benchmark."""

from pathlib import Path

from lapweave._utils.text import natural_order
from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items
from lapweave.data.io.listing import file_ending_in, list_files


def read(folder: Path, entry: Entry) -> Items:
    classes: dict[str, str] = {}
    for name in ("coarse1Train.cla", "coarse1Test.cla"):
        classes |= classification(file_ending_in(folder, name).read().decode("ascii"))
    meshes = {file.path.stem: file for file in list_files(folder) if file.path.suffix == ".off"}
    ids = sorted((classes.keys() & meshes.keys()) - set(entry["without"]), key=natural_order)
    return Items("meshes", [meshes[name] for name in ids], [classes[name] for name in ids], ids)


def classification(text: str) -> dict[str, str]:
    """Each mesh's class. After the header, a `.cla` file repeats: name, parent, count, meshes."""
    words = iter(text.split()[4:])
    classes: dict[str, str] = {}
    for name in words:
        _, count = next(words), int(next(words))
        classes |= {f"m{next(words)}": name for _ in range(count)}
    return classes
