"""`lapweave apply`: label new rows with a saved model."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lapweave._utils.errors import InputError
from lapweave.core.labels import as_whole_number
from lapweave.data.io.arrays import holds_arrays
from lapweave.estimators.loading import load_model
from lapweave.labeling.new_rows import NewRows
from lapweave.labeling.outputs import check_outputs, write_all


def apply(
    saved: Path,
    source: Path,
    output: Path,
    reading: Mapping[str, Any],
    pretrained: str | None = None,
    *,
    probabilities: bool = False,
) -> Iterator[str]:
    """Write the output, and yield the lines to tell the user.

    `reading` has those keys of a spec that say how to read `source`, such as `sheet`.
    """
    if "features" in reading and not holds_arrays(source):
        raise InputError(f"here --features names an array, and {source} is not a file of arrays")
    model = load_model(saved, pretrained)
    featurizer = model._featurizer
    folders = [folder for folder in map(Path, featurizer.pretrained) if folder.is_dir()]
    check_outputs([saved, source, *folders], [output])
    classes = list(map(_as_text, model.classes_))
    items, X = featurizer.load(source, reading)
    rows = NewRows.of(items, X, output, classes, probabilities, featurizer.roles)
    write, lines = rows.labeled_by(model)
    write_all({output: write})
    yield from lines


def _as_text(name: Any) -> str:
    """A class from Python, where a missing label turns 1 into 1.0."""
    if isinstance(name, bytes):
        return name.decode(errors="backslashreplace")
    return name if isinstance(name, str) else as_whole_number(str(name))
