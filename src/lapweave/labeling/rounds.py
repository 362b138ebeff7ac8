"""A round of labeling: reading the data, and the answers to the last round's questions."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from lapweave._utils.errors import InputError
from lapweave._utils.text import legible
from lapweave.data.columns.notes import listed
from lapweave.data.dataset import Dataset, Items
from lapweave.data.io.arrays import holds_arrays
from lapweave.data.io.no_labels import LIKENESS, NoLabelsError
from lapweave.data.loading import Encoder, load
from lapweave.data.spec import DatasetSpec
from lapweave.labeling.earlier_columns import as_numbers
from lapweave.labeling.earlier_output import EarlierOutput
from lapweave.labeling.labeled_rows import GRAPH_ID
from lapweave.labeling.misplaced import refuse_misplaced
from lapweave.labeling.summary import counted
from lapweave.numerics.arrays import Array

HOW_TO_START = "To be asked for the first labels, add --next 10."


class StartingSpec(DatasetSpec):
    """Data that needs no labels, since the user has asked which rows to label."""

    may_lack_labels: ClassVar[bool] = True


@dataclass(frozen=True, eq=False)
class Round:
    spec: DatasetSpec
    data: Dataset
    encoder: Encoder
    earlier: EarlierOutput | None  # where the labels come from, if that is an output

    @classmethod
    def read(cls, spec: DatasetSpec) -> Self:
        labels = EarlierOutput.read(Path(spec.labels), spec) if spec.labels else None
        if labels := labels if labels and labels.is_genuine else None:
            _check(labels)
            spec = _for_labels_in(labels, spec)
        try:
            data, encoder = load(spec, may_use_network=True)
        except NoLabelsError as error:
            raise InputError(f"{error}\n{HOW_TO_START}") from None
        items = encoder.items
        if labels and items.table:
            _require_same_rows(items, labels)
        if own := EarlierOutput.of(items, spec):
            _check(own)
            if data.edges is not None and holds_arrays(Path(spec.graph or "")):
                order = _order_in_graph(own)
                data.edges = data.edges[order][:, order]
            if spec.labels:
                _refuse_unread_answers(items, own, spec.labels)
        return cls(spec, data, encoder, labels if spec.labels else own)

    @property
    def items(self) -> Items:
        return self.encoder.items

    @property
    def has_answers(self) -> bool:
        return bool(self.earlier and self.earlier.is_answer.any())

    @property
    def may_be_asked(self) -> Array | None:
        """All rows but those that the user could not label."""
        if not self.earlier or (self.items.table and self.spec.labels):
            return None
        if self.items.table:
            return ~self.earlier.is_skipped
        return ~np.append(self.earlier.is_skipped, False)[self.earlier.rows_of(self.items)]

    def how_to_go_on(self, output: Path, label: str | None) -> str:
        """A clause on the next round's command. `label` names the output's column of labels."""
        source = self.spec.labels or self.spec.table
        if not label or (source and Path(source).resolve() == output.resolve()):
            return "run the same command again"
        if not self.items.table:
            return f"run the same command with --labels {legible(output)}"
        instead = f", with --label {label!r} in place of --labels" if self.spec.labels else ""
        return f"run the same command on {legible(output)}{instead}"

    def on_answers(self) -> Iterator[str]:
        if not (earlier := self.earlier):
            return
        if not self.has_answers:
            if earlier.was_asked.any():
                column = earlier.table.names[earlier.label]
                yield f"No label is new. Answers are read from the column {column!r} alone."
            return
        known = sorted(set(earlier.labels[~earlier.is_answer]) - {""})
        new = sorted(set(earlier.labels[earlier.is_answer]).difference(known)) if known else []
        found = f"New classes: {listed([_beside_the_nearest(name, known) for name in new])}."
        yield f"Read {counted(int(earlier.is_answer.sum()), 'new label')}." + f" {found}" * bool(
            new
        )


def _check(earlier: EarlierOutput) -> None:
    refuse_misplaced(earlier)
    # Predictions come from labeled rows, and those are never asked about.
    if earlier.was_asked.all() and any(earlier.cells("predicted")):
        raise InputError(
            f"{earlier.table.path} has only the rows that were asked about, and would leave out "
            "your earlier labels; copy its answers into the whole output"
        )


def _beside_the_nearest(name: str, known: list[str]) -> str:
    """A mistyped class looks like a new one."""
    close = get_close_matches(name, known, cutoff=LIKENESS)
    return f"{name!r} (or is it {close[0]!r}?)" if close else repr(name)


def _for_labels_in(output: EarlierOutput, spec: DatasetSpec) -> DatasetSpec:
    """The options that described the first round's labels may not fit an output's own columns."""
    changes: dict[str, object] = {"label": output.table.names[output.label]}
    if output.marks is not None:
        changes["unlabeled"] = output.marks
    if spec.table is None or holds_arrays(Path(spec.table)):
        changes["header"] = None
    names = "file" if spec.images or spec.meshes else "id"
    if spec.table is None and output.table.has(names):
        changes["id"] = names
    return spec.model_copy(update=changes)


def _order_in_graph(own: EarlierOutput) -> Array:
    """A matrix has the rows in their first order, which the user may have changed since."""
    table, numbers = own.table, np.arange(len(own.labels))
    if not table.has(GRAPH_ID):
        return numbers
    order = as_numbers(table.text(GRAPH_ID))
    if not np.array_equal(np.sort(order), numbers):
        raise InputError(f"{table.path}: {GRAPH_ID!r} must number the graph's nodes from 0")
    return order.astype(int)


def _require_same_rows(items: Items, labels: EarlierOutput) -> None:
    """Labels are matched to rows without ids by their order, which sorting an output changes."""
    assert items.table
    table, names = items.table, [items.table.names[i] for i in items.feature_positions]
    shared = list(filter(labels.table.has, names))
    if items.is_numbered and any(table.text(n) != labels.table.text(n) for n in shared):
        raise InputError(
            f"the rows of {labels.table.path} differ from those of {table.path}, and have no ids "
            f"to be matched by. Give {labels.table.path} as the data, and leave out --labels"
        )


def _refuse_unread_answers(items: Items, own: EarlierOutput, source: str) -> None:
    """Without ids, an earlier label that is missing may also mean that the rows were sorted."""
    is_unread = (own.labels != "") & (own.labels != np.array(items.labels, object))
    is_unread &= own.was_asked | items.is_numbered
    # A column that is full holds the truth for a test, or labels that are out of date.
    if is_unread.any() and not all(own.labels):
        raise InputError(
            f"{own.table.place(int(is_unread.argmax()), own.label)} has a label that {source} "
            "lacks for that row. Leave out --labels to read the labels from this column, or give "
            "the original table as the data"
        )
