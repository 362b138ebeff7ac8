"""How to read a metric's values: its printed name, its direction and its unit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class MetricDescription:
    title: str  # as reports print it within a sentence
    higher_is_better: bool = True
    is_share: bool = True  # then it lies in [0, 1], and reports show it in percent
    takes_probabilities: bool = False  # in place of the scores

    @property
    def sign(self) -> int:
        """The factor that makes the better of two values the larger."""
        return 1 if self.higher_is_better else -1

    @property
    def scale(self) -> int:
        """The factor from a value in scores.csv to the number that a report shows."""
        return 100 if self.is_share else 1


BUILT_IN = {
    "accuracy": MetricDescription("accuracy"),
    "balanced_accuracy": MetricDescription("balanced accuracy"),
    "macro_f1": MetricDescription("macro-F1"),
    "map": MetricDescription("mAP"),
    "map11": MetricDescription("11-point mAP"),
    "auc": MetricDescription("AUC"),
    "log_loss": MetricDescription(
        "log loss", higher_is_better=False, is_share=False, takes_probabilities=True
    ),
    "calibration_error": MetricDescription(
        "calibration error", higher_is_better=False, takes_probabilities=True
    ),
}
RECORDED_SHARES = ("estimated_accuracy", "accuracy_low", "accuracy_high")
# The columns of scores.csv and of the tables that are made from it, besides the metrics.
OTHER_COLUMNS = (
    "ap asked classes_found critical_difference dataset datasets failed flipped friedman_p "
    "labeled marks mean_rank method n_labeled one_class options probabilities repeat repeats "
    "seconds skipped status sweep trace tuned unreached untuned validation value"
)


def is_column_name(name: str) -> bool:
    """Whether a plugin's metric of this name could be taken for another column."""
    is_derived = name.endswith(("_std", "_low", "_high"))
    return is_derived or name in (*BUILT_IN, *RECORDED_SHARES, *OTHER_COLUMNS.split())


def describe_column(
    column: str, first_metric: str, plugins: Mapping[str, MetricDescription]
) -> MetricDescription:
    """Describe any numeric column of scores.csv. One that is no metric counts as a plain number."""
    known = {**BUILT_IN, **plugins}
    if column in known:
        return known[column]
    if column == "validation":  # the first metric, on the labeled points that chose the options
        return replace(known[first_metric], title=f"{known[first_metric].title} in validation")
    if column.startswith("ap:"):
        return MetricDescription(f"AP of {column.removeprefix('ap:')}")
    return MetricDescription(column, is_share=column in RECORDED_SHARES)
