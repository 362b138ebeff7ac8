"""A method: a regularizer, perhaps a modifier, and a learner, as in `plap+ensemble+svm`."""

import inspect
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib import import_module
from typing import Any

import numpy as np

from lapweave._utils.errors import InputError
from lapweave.core.class_sizes import for_classes
from lapweave.core.constraints import Pairs, Supervision
from lapweave.core.fit import Fit, NeighborMean
from lapweave.core.graph import GRAPH_OPTIONS, Graph
from lapweave.core.options import Options, Share
from lapweave.core.points import Points
from lapweave.core.registry import Part, find
from lapweave.numerics.arrays import UNLABELED, Labels, read_only

BATCH_SCORES = 2**26
SIDE = inspect.Parameter(
    "side", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Share | None
)


@dataclass(frozen=True)
class Method:
    regularizer: Part | None
    modifier: Part | None
    learner: Part
    # A benchmark counts these from the hidden labels. Only `class_sizes: oracle` passes them on.
    true_class_sizes: tuple[int, ...] | None = None

    @classmethod
    def named(cls, name: str) -> "Method":
        if "." in name:  # imported by name, so that other methods' hashes leave that file out
            adapter = import_module("lapweave.methods.baselines._scikit_learn")
            return cls(None, None, adapter.as_learner(name))
        parts = [find(word.strip()) for word in name.split("+")]
        kinds = {part.kind: part for part in parts}
        if len(kinds) < len(parts):
            raise InputError(f"{name!r} names two parts of one kind; write regularizer+learner")
        learner = kinds.get("learner") or find("harmonic")
        regularizer = kinds.get("regularizer")
        if learner.matrix == "unused" and len(parts) > 1:
            raise InputError(f"{learner.name} uses no matrix, so it cannot be part of {name!r}")
        if regularizer is None and (learner.matrix == "needed" or "modifier" in kinds):
            regularizer = find("lap")
        return cls(regularizer, kinds.get("modifier"), learner)

    @property
    def parts(self) -> list[Part]:
        return [part for part in (self.regularizer, self.modifier, self.learner) if part]

    @cached_property
    def graph_options(self) -> dict[str, inspect.Parameter]:
        return GRAPH_OPTIONS | self.regularizer.options if self.regularizer else {}

    @cached_property
    def options(self) -> dict[str, inspect.Parameter]:
        side = {"side": SIDE} if self.modifier and self.modifier.takes_pairs else {}
        own = {name: option for part in self.parts for name, option in part.options.items()}
        return self.graph_options | side | own

    @property
    def search_options(self) -> tuple[str, ...]:
        """The options that mean nothing where a given graph replaces the neighbor search."""
        if self.regularizer and self.regularizer.takes_graph:
            return ("k", "mutual", "metric", "within_groups", *self.regularizer.weight_options)
        return ()

    def sees_true_sizes(self, options: Options) -> bool:
        """Whether these options, or any setting on this grid, ask for the true class sizes."""
        asked = options.get("class_sizes")
        values = asked if isinstance(asked, list) else [asked]
        return self.learner.takes_class_sizes and "oracle" in values

    def gives_probabilities(self, options: Options) -> bool:
        declared = self.learner.gives_probabilities
        return declared(**only(options, self.learner.options)) if callable(declared) else declared

    def graph(self, points: Points, options: Options) -> Graph:
        for part in self.parts:
            part.require_size(len(points))
        return Graph.of(points, self.regularizer, only(options, self.graph_options))

    def fit(
        self, points: Points, Y: Labels, options: Options, pairs: Sequence[Pairs | None] = ()
    ) -> Iterator[Fit]:
        """Fit each row of Y, which is splits by n, in batches that share their work."""
        graph = self.graph(points, options)
        if self.modifier is None:
            yield from self.learn(graph, Y, options)
            return
        for y, given in zip(Y, pairs or [None] * len(Y), strict=True):

            def fit_to(edited: Graph, y: Labels = y) -> Fit:
                return next(self.learn(edited, y[None], options))

            yield fit_to(self.modified(graph, options, Supervision(given, fit_to)))

    def modified(self, graph: Graph, options: Options, supervision: Supervision) -> Graph:
        if self.modifier is None:
            return graph
        own = only(options, self.modifier.options)
        edit = partial(self.modifier.function, graph, supervision, **own)
        if self.modifier.takes_pairs and self.modifier.is_built_in:  # these use no labels
            return graph.cached_edit((self.modifier, supervision.pairs, repr(own)), edit)
        return edit()

    def learn(self, graph: Graph, Y: Labels, options: Options) -> Iterator[Fit]:
        """Run the learner alone on this graph, for each row of Y."""

        def call(own: Options, labels: Labels) -> Any:
            # A copy, since a slice's `base` would expose the other splits' labels.
            return self.learner.function(graph, read_only(labels.copy()), **deepcopy(own))

        for classes, batch in _batches(Y):
            own = only(options, self.learner.options)
            if self.learner.takes_class_sizes and "class_sizes" in own:
                count = len(self.true_class_sizes or ()) or Y.max() + 1
                own["class_sizes"] = for_classes(
                    own["class_sizes"], classes, count, self.true_class_sizes
                )
            results: Iterable[Any]
            if not self.learner.batched:
                results = (call(own, y) for y in batch)
            elif self.learner.is_built_in:
                results = call(own, batch)
            else:  # a plugin gets one split at a time, so that it cannot use another's labels
                results = (result for y in batch for result in call(own, y[None]))
            for result in results:
                yield self._completed(result, graph, classes)

    def _completed(self, result: Any, graph: Graph, classes: Labels) -> Fit:
        """Check a learner's result, and fill in what it left out."""
        fit = result if isinstance(result, Fit) else Fit(np.asarray(result, float))
        if not self.learner.is_built_in:  # a plugin may keep what it returned, and reuse it
            fit = replace(fit, scores=np.array(fit.scores, float), notes=dict(fit.notes))
        expected = len(graph.points), len(classes)
        if fit.scores.shape != expected:
            raise InputError(f"{self.learner.name} gave {fit.scores.shape} scores, not {expected}")
        if not np.isfinite(np.ones(len(fit.scores)) @ fit.scores).all():
            raise ArithmeticError(f"{self.learner.name} gave scores that are not finite")
        X = graph.points.features
        options = graph.options
        if fit.extend is None and X is not None:
            cosine = options.get("metric") == "cosine"
            fit.extend = NeighborMean(X, fit.scores, options.get("k"), cosine)
        if self.regularizer and graph.points.is_approximate(options.get("exact", False)):
            fit.notes["approximate_neighbors"] = True
        fit.classes = classes
        fit.notes = graph.notes | fit.notes
        return fit


def only(options: Options, names: dict[str, inspect.Parameter]) -> Options:
    return {name: value for name, value in options.items() if name in names}


def _batches(Y: Labels) -> Iterator[tuple[Labels, Labels]]:
    """Group consecutive splits that label the same classes, and renumber those from 0."""
    # A radix sort of all splits at once is several times as fast as `np.unique` on each.
    ordered = np.sort(Y.astype(np.min_scalar_type(-int(Y.max()) - 2)), axis=1, kind="stable")
    is_new = np.diff(ordered, prepend=ordered.dtype.type(UNLABELED)) > 0
    present = [y[new].astype(Y.dtype) for y, new in zip(ordered, is_new, strict=True)]
    start = 0
    while start < len(Y):
        classes = present[start]
        stop = start + 1
        if not len(classes):
            raise InputError("no point is labeled")
        last = min(len(Y), start + BATCH_SCORES // (Y.shape[1] * len(classes)))
        while stop < last and np.array_equal(present[stop], classes):
            stop += 1
        batch = Y[start:stop]
        if classes[-1] >= len(classes):
            batch = np.where(batch >= 0, np.searchsorted(classes, batch), UNLABELED)
        yield classes, batch
        start = stop
