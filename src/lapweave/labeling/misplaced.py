"""Finding answers that were typed in a wrong column, where they would be ignored or replaced."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from lapweave._utils import disk_cache
from lapweave._utils.errors import InputError
from lapweave.data.columns.spellings import as_boolean
from lapweave.data.io.added_columns import added_columns_of
from lapweave.labeling.answers import DECIMALS, Columns
from lapweave.labeling.earlier_columns import as_numbers
from lapweave.labeling.earlier_output import EarlierOutput
from lapweave.numerics.arrays import Array


def refuse_misplaced(earlier: EarlierOutput) -> None:
    for column, rows in misplaced(earlier):
        table = earlier.table
        more = f", as do {len(rows) - 1:,} more in that column" * (len(rows) > 1)
        is_ours = column in added_columns_of(table)
        otherwise = "clear what is no answer" if is_ours else "--ignore a column of notes"
        raise InputError(
            f"{table.place(rows[0], column)}: {table.cells[rows[0], column]!r} looks like an "
            f"answer{more}. Only the column {table.names[earlier.label]!r} is read for labels, so "
            f"move answers there, or {otherwise}"
        )


def misplaced(earlier: EarlierOutput) -> Iterator[tuple[int, Array]]:
    """Each column that has such answers, and their rows."""
    table, spec = earlier.table, earlier.spec
    is_open = earlier.was_asked & (earlier.labels == "") & ~earlier.is_skipped
    kinds, added = {i: kind for kind, i in earlier.added.items()}, added_columns_of(table)
    named = [*spec.ignore, *spec.columns, *spec.feature_names]
    explained = {earlier.label, *(table.index(name) for name in named if table.has(name))}
    for column in sorted(set(range(len(table.names))) - explained):
        cells, kind = table.column(column), kinds.get(column)
        if kind == "label next":
            is_typed = is_open & ~_are_ranks(cells.tolist())
        elif kind == "suspect":  # only a labeled row can be one
            is_typed = is_open
        elif kind == "predicted":
            is_typed = _changed_predictions(earlier) | is_open & _is_unlike_the_rest(cells, earlier)
        elif column in added:
            is_typed = is_open & _is_stray_word(cells, earlier)
        else:
            is_typed = is_open & _is_for_questions_only(cells, earlier)
        if len(rows := np.flatnonzero(is_typed & (cells != ""))):
            yield column, rows


def _are_ranks(cells: list[str]) -> Array:
    counts = Counter(cells)
    return (as_numbers(cells) >= 1) & np.array([counts[cell] == 1 for cell in cells])


def _is_unlike_the_rest(cells: Array, earlier: EarlierOutput) -> Array:
    """Every predicted class stands in a labeled row too, so one that does not was typed."""
    usual = {*cells[~earlier.was_asked].tolist(), *earlier.labels[~earlier.is_answer]}
    return np.array([cell not in usual for cell in cells.tolist()])


def _is_stray_word(cells: Array, earlier: EarlierOutput) -> Array:
    """In a column of numbers or truth values, or one that was left blank."""
    is_stray = _is_unlike_the_rest(cells, earlier)
    if not (rest := list(set(cells[~earlier.was_asked].tolist()) - {""})):
        return is_stray
    # A spreadsheet may have saved true and false in another language.
    if not _are_values(rest).all() and len(set(cells.tolist())) <= 2:
        return np.zeros_like(is_stray)
    is_stray[is_stray] = ~_are_values(cells[is_stray].tolist())
    return is_stray


def _are_values(cells: list[str]) -> Array:
    return np.isfinite(as_numbers(cells)) | np.isfinite(list(map(as_boolean, cells)))


def _is_for_questions_only(cells: Array, earlier: EarlierOutput) -> bool:
    """Whether the user has made a column for the answers, and filled it in for most questions."""
    is_filled, asked = cells != "", earlier.was_asked
    is_unanswered = not earlier.is_answer.any()
    return is_unanswered and not is_filled[~asked].any() and 2 * is_filled.sum() > asked.sum()


def remember_predictions(columns: Columns) -> None:
    """Nothing in a file shows that a prediction was changed to another class, so keep a copy."""
    scores = _scores(columns["confidence"], columns["novelty"])
    classes, predicted = np.unique(columns["predicted"].astype(str), return_inverse=True)
    disk_cache.store(_key(scores), [scores, classes, predicted])


def _changed_predictions(earlier: EarlierOutput) -> Array:
    """The rows whose prediction is neither as it was written nor the same as their label."""
    predicted, labels = earlier.cells("predicted"), earlier.labels
    confidence, novelty = (as_numbers(earlier.cells(k).tolist()) for k in ("confidence", "novelty"))
    scores = _scores(confidence, novelty)
    if (record := disk_cache.fetch(_key(scores))) is None:
        return np.zeros(len(labels), bool)
    old_scores, classes, codes = record
    found = _paired(scores, predicted.tolist())
    extra = Counter(found) - Counter(_paired(old_scores, classes[codes].tolist()))
    # A class may have been renamed throughout, by the user or by a spreadsheet, as 007 is.
    is_gone = ~np.isin(classes, list(set(predicted)))
    is_renamed = np.isin(scores, old_scores[is_gone[codes]])
    return np.array([pair in extra for pair in found]) & ~is_renamed & (predicted != labels)


def _scores(confidence: Array, novelty: Array) -> Array:
    """A number for each row that survives sorting and saving, and tells most rows apart."""
    digits = np.rint(10**DECIMALS * np.nan_to_num([confidence, novelty], nan=-1).clip(-1, 1))
    return (digits[0] * 10 ** (DECIMALS + 1) + digits[1]).astype(np.int64)


def _key(scores: Array) -> str:
    return disk_cache.key_of("predictions", np.sort(scores))


def _paired(scores: Array, predicted: Sequence[str]) -> list[tuple[int, str]]:
    return list(zip(scores.tolist(), predicted, strict=True))
