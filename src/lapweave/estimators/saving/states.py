"""What is kept of a fitted estimator, and writing that to a file."""

import os
from pathlib import Path
from typing import Any

from lapweave._utils.errors import InputError
from lapweave.estimators.saving import container
from lapweave.estimators.saving.catalog import ATTRIBUTES, ESTIMATORS, name_of
from lapweave.estimators.saving.trees import flattened
from lapweave.numerics.arrays import Array


def write_model(model: Any, path: Path) -> None:
    """Write straight to `path`. The caller sees to it that a failure leaves nothing behind."""
    if not (name := name_of(type(model), ESTIMATORS)):
        raise InputError(f"a {type(model).__name__} cannot be saved; only {', '.join(ESTIMATORS)}")
    state = {key: getattr(model, key) for key in ATTRIBUTES if hasattr(model, key)}
    # A folder is found again from any working folder.
    folders = filter(os.path.isdir, model._featurizer.pretrained)
    places = {folder: str(Path(folder).resolve()) for folder in folders}
    state["_featurizer"] = model._featurizer.with_pretrained(places)
    arrays: dict[str, Array] = {}
    saved = {
        "estimator": name,
        "parameters": {key: flattened(part, arrays) for key, part in model.get_params().items()},
        "attributes": {key: flattened(part, arrays) for key, part in state.items()},
    }
    container.write(path, saved, arrays)
