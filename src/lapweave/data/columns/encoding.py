"""The fitted map from parsed columns to features. It is plain data, and keeps no row."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from scipy import sparse

from lapweave._utils.errors import InputError
from lapweave.data.columns.column import Block, Column, Parsed
from lapweave.data.columns.notes import listed
from lapweave.data.columns.steps import Category, Filled, Step, fit_step
from lapweave.data.columns.texts import with_embeddings
from lapweave.data.columns.tfidf import Tfidf
from lapweave.numerics.arrays import BLOCK_VALUES, Features, dense

# A table of numbers with fewer gaps than this share is treated like the same table without them.
FEW_GAPS = 0.01


@dataclass(frozen=True, eq=False)
class ColumnEncoder:
    columns: tuple[Column, ...]
    steps: tuple[Step, ...]  # one for each column
    is_sparse: bool = False

    def __call__(self, parsed: Parsed) -> Features:
        parts = [step(values) for step, values in zip(self.steps, parsed.values, strict=True)]
        if not self.is_sparse:
            return np.hstack([dense(part) for part in parts])
        return sparse.hstack([sparse.csr_array(part) for part in parts], format="csr")

    def encode(self, parsed: Parsed) -> Features:
        """The features of new rows, whose texts are not embedded yet."""
        return self(with_embeddings(Parsed(self.columns, parsed.values))[0])

    @property
    def keeps_values(self) -> bool:
        """Whether the features are just the table's numbers."""
        return all(isinstance(step, Filled) and step.factor == 1 for step in self.steps)

    @property
    def blocks(self) -> list[Block]:
        """Each column's kind and features."""
        stops = accumulate(step.width for step in self.steps)
        return [
            Block(column.name, column.kind, stop - step.width, stop)
            for column, step, stop in zip(self.columns, self.steps, stops, strict=True)
        ]

    @property
    def views(self) -> dict[str, slice]:
        """The features of each view. A view's columns stand side by side."""
        views: dict[str, slice] = {}
        for column, block in zip(self.columns, self.blocks, strict=True):
            if column.view:
                views[column.view] = slice(views.get(column.view, block).start, block.stop)
        return views

    @property
    def cautions(self) -> list[str]:
        unused, mostly_rare = [], []
        for column, step in zip(self.columns, self.steps, strict=True):
            if not step.width:
                unused.append(repr(column.name))
            elif isinstance(step, Category) and step.rare_share > 0.5:
                mostly_rare.append(repr(column.name))
        findings = {
            "Left out, since their values are all alike or all rare": unused,
            "Most values are rare, and those count as one category, in": mostly_rare,
        }
        return [f"{opening}: {listed(names)}." for opening, names in findings.items() if names]


def fit_columns(parsed: Parsed) -> ColumnEncoder:
    """Fit on these rows. Pass only the graph's rows, so that held-out ones have no influence.

    Numbers alone keep their values, as does a single vector or embedded text, since their scales
    may well be meant. Columns of different kinds have no common scale, so each gets the same one.
    """
    pairs = list(zip(parsed.columns, parsed.values, strict=True))
    is_number = [column.kind in ("number", "boolean") for column in parsed.columns]
    steps = {i: fit_step(*pairs[i]) for i in range(len(pairs)) if not is_number[i]}
    others = [i for i, step in steps.items() if step.width]
    numbers = [i for i in range(len(pairs)) if is_number[i]]
    as_they_are = []
    if not others:
        gaps = sum(np.isnan(parsed.values[i]).sum() for i in numbers)
        as_they_are = numbers if gaps <= max(1, FEW_GAPS * len(numbers) * len(parsed)) else []
    elif len(others) == 1 and not numbers and parsed.values[others[0]].ndim == 2:
        as_they_are = others
    steps |= {i: Filled.fit(parsed.values[i]) for i in as_they_are}
    fitted = tuple(steps.get(i) or fit_step(*pairs[i]) for i in range(len(pairs)))
    if not (width := sum(step.width for step in fitted)):
        names = listed([repr(column.name) for column in parsed.columns])
        raise InputError(f"there are no features: the values of {names} are all alike or all rare")
    # As with a user's matrix, the features are sparse only if that saves real memory.
    per_row = sum(
        step.entries if isinstance(step, Category | Tfidf) else step.width for step in fitted
    )
    is_sparse = width > max(BLOCK_VALUES / len(parsed), 10 * per_row)
    return ColumnEncoder(parsed.columns, fitted, is_sparse)
