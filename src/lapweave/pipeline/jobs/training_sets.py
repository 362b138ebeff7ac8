"""The points of each graph, with whatever earlier jobs stored about them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.core.graph import MatrixSource, Points
from lapweave.core.options import Options
from lapweave.data.dataset import Dataset
from lapweave.data.scaling import fit_scaling
from lapweave.data.splits import Splits
from lapweave.numerics.arrays import Array, Features, Matrix
from lapweave.numerics.neighbors.search import Neighbors
from lapweave.pipeline.store import hdf5
from lapweave.pipeline.store.digests import digest


@dataclass
class Stage:
    """One set of graph points: all of them, or one repeat's training part."""

    number: int
    repeats: list[int]
    inside: Array
    points: Points
    held_out: Features | None
    class_groups: Array | None
    matrices: MatrixSource  # also those made within groups, which `points` cannot reach

    def points_for(self, options: Any) -> Points:
        """Only options that ask for `within_groups`, at any depth, get points that know them."""
        return self._grouped if _asks_for_groups(options) else self.points

    @cached_property
    def _grouped(self) -> Points:
        groups = self.class_groups
        return replace(self.points, class_groups=groups, stored_matrix=self.matrices, _graphs={})


def _asks_for_groups(value: Any, is_within_groups: bool = False) -> bool:
    if isinstance(value, dict):
        return any(_asks_for_groups(inner, key == "within_groups") for key, inner in value.items())
    if isinstance(value, list):
        return any(_asks_for_groups(inner, is_within_groups) for inner in value)
    return is_within_groups and bool(value)


def matrix_name(stage: int, options: Options) -> str:
    return f"{stage}/{digest(options)}"


def stages(dataset: Dataset, inputs: dict[str, Path]) -> Iterator[Stage]:
    scaling = hdf5.get(inputs["features"], "header")["recipe"]["scale_later"]
    splits = Splits.read(inputs["splits"]) if "splits" in inputs else None
    for number, repeats in enumerate(splits.graphs() if splits else [[0]]):
        inside = splits.in_graph(number) if splits else np.ones(len(dataset.y), bool)
        X, edges, groups, held_out = dataset.X, dataset.edges, dataset.class_groups, None
        if not inside.all():
            edges = None if edges is None else edges[inside][:, inside]
            groups = None if groups is None else groups[inside]
            if X is not None:
                scale = fit_scaling(X[inside], scaling)
                X, held_out = scale(X[inside]), scale(X[~inside])
        views = {} if "components" in scaling else dataset.views
        searched, matrices = _stored(number, inputs)
        points = Points(X, edges, views, None, searched, partial(_unless_grouped, matrices))
        stage = Stage(number, repeats, inside, points, held_out, groups, matrices)
        yield stage
        for used in (stage.points, stage._grouped):
            used.forget()


def _unless_grouped(matrices: MatrixSource, name: str, options: Options) -> Matrix | None:
    return None if _asks_for_groups(options) else matrices(name, options)


def _stored(stage: int, inputs: dict[str, Path]) -> tuple[dict[bool, Neighbors], MatrixSource]:
    searched = {}
    if "neighbors" in inputs:
        names = [f"{stage}/{name}" for name in ("indices", "distances", "approximate")]
        indices, distances, approximate = hdf5.get_all(inputs["neighbors"], names)
        searched[approximate] = Neighbors(indices.astype(np.intp), distances)
    if "matrices" not in inputs:
        return searched, lambda name, options: None
    return searched, lambda name, options: stored_matrix(inputs["matrices"], stage, options)


def stored_matrix(path: Path, stage: int, options: Options) -> Matrix | None:
    name = matrix_name(stage, options)
    L, failure = hdf5.get_all(path, [name, f"{name}-failed"])
    if failure:
        raise InputError(failure)
    return L
