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
from lapweave.estimators.annotations import annotation_columns, on_annotations
from lapweave.labeling import refusals
from lapweave.labeling.earlier_columns import as_numbers
from lapweave.labeling.earlier_output import EarlierOutput
from lapweave.labeling.labeled_rows import GRAPH_ID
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
        current = cls._as_given(spec)
        table, annotations = current.items.table, current._annotations()
        if table and annotations:
            ignored = [*spec.ignore, *(table.names[i] for i in annotations)]
            current = cls._as_given(spec.model_copy(update={"ignore": ignored}))
            current.encoder.notes.append(on_annotations(table, annotations))
        return current

    @classmethod
    def _as_given(cls, spec: DatasetSpec) -> Self:
        source = EarlierOutput.read(Path(spec.labels), spec) if spec.labels else None
        labels = source if source and source.is_genuine else None
        if labels:
            refusals.check_answers(labels)
            spec = _for_labels_in(labels, spec)
        try:
            data, encoder = load(spec, may_use_network=True)
        except NoLabelsError as error:
            raise InputError(f"{error}\n{HOW_TO_START}") from None
        except InputError:  # such as that the table has no features
            if spec.table and (table := EarlierOutput.read(Path(spec.table), spec)):
                refusals.refuse_labels_as_data(table)
            raise
        items = encoder.items
        if labels and items.table:
            refusals.require_same_rows(items, labels)
        if own := EarlierOutput.of(items, spec):
            refusals.refuse_labels_as_data(own)
            refusals.check_answers(own)
            refusals.refuse_working_columns(items, own)
            if data.edges is not None and holds_arrays(Path(spec.graph or "")):
                order = _order_in_graph(own)
                data.edges = data.edges[order][:, order]
            if spec.labels:
                refusals.refuse_unread_answers(items, own, spec.labels)
        return cls(spec, data, encoder, labels if spec.labels else own)

    @property
    def items(self) -> Items:
        return self.encoder.items

    @property
    def has_answers(self) -> bool:
        return bool(self.earlier and self.earlier.is_answer.any())

    @property
    def is_skipped(self) -> Array:
        """The rows that the user could not label."""
        if not self.earlier:
            return np.zeros(len(self.data.y), bool)
        return self.earlier.beside(self.items, self.earlier.is_skipped, False)

    @property
    def known_classes(self) -> set[str]:
        """Those that had a label before the last answers."""
        if not self.earlier:
            return set(self.data.classes)
        return set(self.earlier.labels[~self.earlier.is_answer]) - {""}

    @property
    def new_classes(self) -> list[str]:
        answers = self.earlier.labels[self.earlier.is_answer] if self.earlier else []
        return sorted(set(answers) - self.known_classes)

    def _annotations(self) -> list[int]:
        items = self.items
        if not items.table or self.spec.feature_names:
            return []
        stated = [items.table.index(name) for name in self.spec.columns]
        was_read = (self.data.y >= 0) | self.is_skipped
        return annotation_columns(items.content, items.feature_positions, was_read, stated)

    def how_to_go_on(self, output: Path, label: str | None) -> str:
        """A clause on the next round's command. `label` names the output's column of labels."""
        source = self.spec.labels or self.spec.table
        if not label or (source and Path(source).resolve() == output.resolve()):
            return "run the same command again"
        if not self.items.table:
            return f"run the same command with --labels {legible(output)}"
        command = f"run the same command on {legible(output)}"
        if self.spec.labels:
            return f"{command}, with --label {label!r} in place of --labels"
        # A position, such as `last`, would mean another column once the user has added one.
        return f"{command}, with --label {label!r}" if self.items.table.aliases else command

    def on_answers(self) -> Iterator[str]:
        if not (earlier := self.earlier):
            return
        if self.has_answers:
            read = f"Read {counted(int(earlier.is_answer.sum()), 'new label')}."
            known = sorted(self.known_classes)
            new = [_beside_the_nearest(name, known) for name in self.new_classes]
            yield f"{read} New classes: {listed(new)}." if known and new else read
        elif earlier.was_asked.any():
            column = earlier.table.names[earlier.label]
            yield f"No label is new. Answers are read from the column {column!r} alone."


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
