"""The Princeton Shape Benchmark."""

from pathlib import Path

from lapweave.data.catalog.entries import Entry
from lapweave.data.dataset import Items
from lapweave.data.io.listing import members, natural_order, only_member


def read(folder: Path, entry: Entry) -> Items:
    classes: dict[str, str] = {}
    for name in ("coarse1Train.cla", "coarse1Test.cla"):
        classes |= classification(only_member(folder, name).read().decode("ascii"))
    meshes = {file.path.stem: file for file in members(folder) if file.path.suffix == ".off"}
    ids = sorted((classes.keys() & meshes.keys()) - set(entry["without"]), key=natural_order)
    return Items("meshes", [meshes[name] for name in ids], [classes[name] for name in ids], ids)


def classification(text: str) -> dict[str, str]:
    """Each mesh's class. After the header, a `.cla` file repeats: name, parent, count, meshes."""
    words, classes = iter(text.split()[4:]), dict[str, str]()
    for name in words:
        _, count = next(words), int(next(words))
        classes |= {f"m{next(words)}": name for _ in range(count)}
    return classes
