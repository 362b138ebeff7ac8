"""What goes into one cell of a curve, and what comes out."""

from dataclasses import dataclass
from typing import Any

from lapweave.numerics.arrays import Array, Labels

Row = dict[str, Any]
CELL_COLUMNS = (
    "dataset method sweep value labeled repeat n_labeled options unreached status marks "
    "tuned validation probabilities seconds flipped classes_found asked"
)


@dataclass(frozen=True)
class Labeling:
    """The labels that a method sees in one cell. The arrays are over the graph's points."""

    repeat: int
    y: Labels
    y_for_tuning: Labels  # the same, or with `tune_at` a part of them
    scorable: Array  # the points that are scored if they have no label, unless some are held out


@dataclass
class Outcome:
    row: Row
    predicted: Labels  # for every point of the dataset
    scored: Array
    scores: Array | None = None  # if needed: points by classes, and NaN for a class with no label

    @property
    def is_ok(self) -> bool:
        return bool(self.row["status"] == "ok")
