"""What `lapweave predict` tells the user about a fit, in a few plain lines."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lapweave._utils.text import legible
from lapweave.data.dataset import Items
from lapweave.estimators.answers import Answers
from lapweave.estimators.auto import AutoClassifier
from lapweave.labeling.answers import Advice
from lapweave.numerics.arrays import Array, Labels
from lapweave.selection.accuracy import is_quota

LISTED_CLASSES = 10
LISTED_OF_MANY_CLASSES = 5
LISTED_SUSPECTS = 10
NOVEL_SHARE = 0.03  # most data has some outliers; only more than these suggest a missing class
UNSEEN_SHARE = 0.05
SMALL_GAIN = 0.01
FEWEST_LABELS_TO_STOP = 10  # the expected gain was checked from this many on
RARE = 0.5  # a class with less than this share of the largest one's labels


def on_output(output: Path, y: Labels, classes: list[str]) -> str:
    found = {0: "", 1: ", 1 class"}.get(len(classes), f", {len(classes)} classes")
    return f"Wrote {legible(output)}: {len(y):,} rows, {np.sum(y >= 0):,} labeled{found}."


def on_model(model: AutoClassifier) -> str:
    return f"The predictions rest mainly on {model.description_}."


def on_accuracy(
    model: AutoClassifier, y: Labels, classes: list[str], are_chosen: bool
) -> Iterator[str]:
    """The labels `are_chosen` if some of them answer the questions of an earlier round."""
    if np.isnan(model.estimated_accuracy_):
        yield "Estimated accuracy: unknown; label at least two different rows of each class."
        return
    low, high = model.accuracy_interval_
    counts = np.bincount(y[y >= 0])
    # Chosen or equal numbers of labels say nothing about the classes' sizes; the predictions may.
    predicted = model.unweighted(model.label_distributions_).sum(axis=0)
    sizes = predicted if are_chosen or is_quota(counts) else counts
    baseline = sizes.max() / sizes.sum()
    is_no_gain = low <= baseline and not model.class_weight  # weights give up accuracy on purpose
    yield (
        f"Estimated accuracy: {model.estimated_accuracy_:.0%} "
        f"(90% interval: {np.floor(100 * low):.0f}% to {np.ceil(100 * high):.0f}%). "
        f"Always guessing {classes[sizes.argmax()]!r} would score about {baseline:.0%}"
        + (", which may be as good." if is_no_gain else ".")
    )
    if (y >= 0).all():
        yield "Every row has a label, so none is predicted. The estimates are for rows like them."
    if is_quota(counts) and not are_chosen:
        yield (
            "The classes have about equally many labels. "
            "If some are much commoner than others, the estimate may be off."
        )
    if model.unseen_share_ >= UNSEEN_SHARE:
        yield (
            "Some classes have only one label, so there may be classes with none. "
            f"The estimate assumes that {model.unseen_share_:.0%} of the rows belong to those."
        )


def on_more_labels(model: AutoClassifier, y: Labels, finds_classes: bool) -> Iterator[str]:
    """The labeling still `finds_classes` if the last answers named a new one."""
    labels, gain = int(np.sum(y >= 0)), model.expected_gain_
    if np.isnan(gain) or labels >= np.sum(y < 0):
        return
    # The gain knows nothing of a class without a label, and so early one is likely.
    if gain < SMALL_GAIN and (finds_classes or labels < FEWEST_LABELS_TO_STOP):
        yield "The estimate is too high if a class has no label yet, so label another round."
    else:
        yield on_gain(gain, labels)


def on_gain(gain: float, labels: int) -> str:
    more = f"Another {labels:,} labels, chosen by --next,"
    if gain < SMALL_GAIN:
        return f"{more} would probably add less than a point of accuracy, so you could stop here."
    return f"{more} should add about {counted(round(100 * gain), 'point')} of accuracy."


def on_classes(model: AutoClassifier, y: Labels, classes: list[str]) -> Iterator[str]:
    """A table of the classes, or of the hardest ones, and a warning if a rare one is missed."""
    counts, recall = np.bincount(y[y >= 0]), model.estimated_recall_
    predicted = np.bincount(model.transduction_[y < 0], minlength=len(classes))
    shown = list(range(len(classes)))
    if len(classes) > LISTED_CLASSES:
        shown = np.lexsort((-counts, recall))[:LISTED_OF_MANY_CLASSES].tolist()
        yield (
            f"Each class is predicted for {predicted.min():,} to {predicted.max():,} unlabeled "
            f"rows. The {len(shown)} with the lowest recall:"
        )
    width = max(len("class"), *(len(classes[i]) for i in shown))
    yield f"  {'class':{width}}  labeled  predicted  estimated recall"
    for i in shown:
        found = "unknown" if np.isnan(recall[i]) else f"{recall[i]:.0%}"
        yield f"  {classes[i]:{width}}  {counts[i]:7,}  {predicted[i]:9,}  {found:>16}"
    is_missed = (counts < RARE * counts.max()) & (recall < 0.5)
    if len(classes) <= LISTED_CLASSES and is_missed.any():
        names = " and ".join(repr(classes[i]) for i in np.flatnonzero(is_missed).tolist())
        remedy = "" if model.class_weight else ", or use --balanced to find more at some cost"
        yield f"Most rows of {names} are probably missed. Label more of them{remedy}."


def on_novelty(is_novel: Array, rows: str) -> Iterator[str]:
    """`rows` says what these rows are, as in "new rows"."""
    if is_novel.sum() > NOVEL_SHARE * len(is_novel):
        yield (
            f"Unlike every labeled class: {is_novel.sum():,} of the {len(is_novel):,} {rows}. "
            "They may be of a missing class, or a new variety of a known one; see `novel`."
        )


def on_rows(
    items: Items, y: Labels, classes: list[str], answers: Answers, advice: Advice
) -> Iterator[str]:
    yield from on_novelty(answers.is_novel[y < 0], "unlabeled rows")
    if count := advice.unreached.sum():
        rows = counted(int(count), "row")
        yield f"Less sure, since no chain of neighbors leads to a label: {rows}; see `unreached`."
    doubts = [
        f"{row_name(items, row)} ({classes[y[row]]}, looks like {classes[likelier]})"
        for row, likelier in advice.suspects.items()
    ]
    if doubts:
        more = f"; `suspect` has all {len(doubts):,}" if len(doubts) > LISTED_SUSPECTS else ""
        yield f"Labels that look wrong: {joined(doubts[:LISTED_SUSPECTS])}{more}"


def spreadsheet_row(row: int) -> int:
    """A spreadsheet counts from 1, and the output's header is its first row."""
    return row + 2


def row_name(items: Items, row: int) -> str:
    return f"row {spreadsheet_row(row)}" if items.table and items.is_numbered else items.ids[row]


def joined(names: list[str]) -> str:
    """A name such as "Kantor, Mr. Sinai" has commas of its own."""
    return ("; " if any("," in name for name in names) else ", ").join(names)


def on_new_rows(answers: Answers, classes: list[str]) -> Iterator[str]:
    counts = np.bincount(answers.predicted, minlength=len(classes))
    commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    listed = LISTED_CLASSES if len(commonest) <= LISTED_CLASSES else LISTED_OF_MANY_CLASSES
    shown = [f"{counts[i]:,} as {classes[i]!r}" for i in commonest[:listed]]
    yield f"Predicted {', '.join(shown)}{', …' if len(commonest) > len(shown) else '.'}"
    if answers.novelty is None:
        yield "This model's `confidence` ranks the rows, but is not a calibrated chance."
    yield from on_novelty(answers.is_novel, "new rows")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
