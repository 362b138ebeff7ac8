"""The points that a graph is built on, with whatever earlier jobs stored about them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lapweave.core.options import Options
from lapweave.core.points import Points
from lapweave.data.columns.encoding import fit_columns
from lapweave.data.dataset import Dataset
from lapweave.data.scaling import fit_scaling
from lapweave.numerics.arrays import Array, Features, Matrix
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.pipeline.recipes import FeatureRecipe
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.datasets import read_splits
from lapweave.pipeline.store.matrices import read_matrix


@dataclass
class TrainingSet:
    """All of a dataset's points, or with held-out points one repeat's training part."""

    number: int
    repeats: list[int]  # that share it
    inside: Array  # which of the dataset's points it has
    held_out: Features | None
    points: Points
    grouped: Points  # the same points with their true class groups; results from them are marked

    def points_for(self, options: Any) -> Points:
        """Only options that ask for `within_groups`, at any depth, get points that know them."""
        return self.grouped if _asks_for_groups(options) else self.points


def training_sets(dataset: Dataset, inputs: dict[str, Path]) -> Iterator[TrainingSet]:
    spec = FeatureRecipe(**hdf5.get(inputs["features"], "header")["recipe"]).spec
    splits = read_splits(inputs["splits"]) if "splits" in inputs else None
    for number, repeats in enumerate(splits.graphs() if splits else [[0]]):
        inside = splits.in_graph(number) if splits else np.ones(len(dataset.y), bool)
        X, edges, groups, held_out = dataset.X, dataset.edges, dataset.class_groups, None
        views = dataset.views
        if not inside.all():
            edges = None if edges is None else edges[inside][:, inside]
            groups = None if groups is None else groups[inside]
            if dataset.unfitted:
                encoder = fit_columns(dataset.unfitted[inside])
                X, views = encoder(dataset.unfitted), encoder.views
            if X is not None:
                scale = fit_scaling(X[inside], spec)
                X, held_out = scale(X[inside]), scale(X[~inside])
        stored = partial(_stored_matrix, inputs.get("matrices"), number)
        views, searched = {} if spec.components else views, _searches(inputs, number)
        points = Points(X, edges, views, None, searched, partial(stored, False))
        grouped = replace(
            points, class_groups=groups, stored_matrix=partial(stored, True), _graphs={}
        )
        yield TrainingSet(number, repeats, inside, held_out, points, grouped)
        points.forget()
        grouped.forget()


def _asks_for_groups(value: Any, is_within_groups: bool = False) -> bool:
    if isinstance(value, dict):
        return any(_asks_for_groups(inner, key == "within_groups") for key, inner in value.items())
    if isinstance(value, list):
        return any(_asks_for_groups(inner, is_within_groups) for inner in value)
    return is_within_groups and bool(value)


def _stored_matrix(
    path: Path | None, number: int, knows_groups: bool, name: str, options: Options
) -> Matrix | None:
    if path is None or (_asks_for_groups(options) and not knows_groups):
        return None
    return read_matrix(path, number, options)[0]


def _searches(inputs: dict[str, Path], number: int) -> dict[bool, Neighbors]:
    if "neighbors" not in inputs:
        return {}
    names = [f"{number}/{name}" for name in ("indices", "distances", "approximate")]
    indices, distances, approximate = hdf5.get_all(inputs["neighbors"], names)
    return {approximate: Neighbors(indices.astype(np.intp), distances)}
