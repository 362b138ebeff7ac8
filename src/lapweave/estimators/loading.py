"""Loading a saved model."""

import os
from pathlib import Path

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.data.columns.column import Column, Parsed
from lapweave.data.featurizer import Featurizer
from lapweave.data.io.damage import reading
from lapweave.estimators.base import GraphClassifier
from lapweave.estimators.inputs import FrameEncoder
from lapweave.estimators.saving import container
from lapweave.estimators.saving.catalog import ATTRIBUTES, ESTIMATORS, named
from lapweave.estimators.saving.trees import rebuilt
from lapweave.numerics.arrays import Array


def load_model(
    path: str | os.PathLike[str], pretrained: str | os.PathLike[str] | None = None
) -> GraphClassifier:
    """Load a model that `save` or `lapweave predict --save` wrote. No code in the file is run.

    Parameters
    ----------
    path : str or path
    pretrained : str or path, default=None
        The folder or name of the model's sentence encoder or image network, if that has moved.

    Returns
    -------
    estimator
        It predicts new rows as the saved one did. It has no results for the fitted rows, such as
        `transduction_`.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from lapweave import AutoClassifier, load_model
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> model = AutoClassifier().fit(X, ["a", None, None, None, None, "b"])
    >>> with TemporaryDirectory() as folder:
    ...     model.save(f"{folder}/model.lapweave")
    ...     loaded = load_model(f"{folder}/model.lapweave")
    >>> loaded.predict([[4.9]]).tolist()
    ['b']
    """
    with reading(f"the model {path}"):
        saved, arrays = container.read(Path(path))
        parameters, state = (
            {key: rebuilt(node, arrays) for key, node in saved[part].items()}
            for part in ("parameters", "attributes")
        )
        model: GraphClassifier = named(saved["estimator"], ESTIMATORS)(**parameters)
        for key in state.keys() & ATTRIBUTES:
            setattr(model, key, state[key])
        featurizer = model._featurizer = _located(model._featurizer, pretrained)
        if hasattr(model, "n_features_in_"):  # it was fitted in Python
            columns = featurizer.columns
            model.encoder_ = FrameEncoder(columns, featurizer.positions, ()) if columns else None
        _try_out(model)
    return model


def _located(featurizer: Featurizer, place: str | os.PathLike[str] | None) -> Featurizer:
    names = featurizer.pretrained
    if place is not None:
        if len(names) != 1:
            raise InputError(f"`pretrained` is for one pretrained model, and this has {len(names)}")
        featurizer = featurizer.with_pretrained({min(names): os.fspath(place)})
    for folder in map(Path, featurizer.pretrained):
        if folder.is_absolute() and not folder.is_dir():
            raise InputError(
                f"the model needs the pretrained one in {folder}, which is not there; "
                "give its present folder as `pretrained` (--pretrained)"
            )
    return featurizer


def _try_out(model: GraphClassifier) -> None:
    """Predict one row, so that parts which do not fit together are found now."""
    featurizer = model._featurizer
    X = np.zeros((1, featurizer.width))
    if encoder := featurizer.columns:
        X = encoder(Parsed(encoder.columns, tuple(map(_missing_cell, encoder.columns))))
    answers = model._answers(featurizer.scaling(X))
    if answers.probabilities.shape != (1, *model.classes_.shape):
        raise ValueError("its scores do not match its classes")


def _missing_cell(column: Column) -> Array:
    if column.kind == "vector" or column.digest:
        return np.full((1, column.width), np.nan)
    return np.array([""], object) if column.kind in ("category", "text") else np.array([np.nan])
