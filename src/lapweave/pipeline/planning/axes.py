"""What an experiment varies on one dataset: its axes, and its amounts of labels."""

from typing import Any

from lapweave._utils.errors import InputError
from lapweave.config.formatting import JOINT, LABEL_NOISE, as_position, as_text
from lapweave.config.numbers import as_labeled, as_share, as_values
from lapweave.config.schema import Experiment, Settings
from lapweave.config.validation import at
from lapweave.data.catalog.entries import Entry
from lapweave.data.splits import Labeled

DEFAULT_LABELED = 5
Axis = dict[str, list[Any]]  # the values of one key, or of the two keys of a joint sweep


def axes_of(settings: Settings) -> list[Axis]:
    axes = [{key: settings.sweep[key]} for key in sorted(settings.sweep)]
    if joint := settings.joint:
        names = [name for key in joint for name in key.split("/")]
        if len(joint) != 2 or len(set(names)) < len(names):
            raise InputError("joint: give two different options, each with its values")
        if any(JOINT in as_text(value) for values in joint.values() for value in values):
            raise InputError(f"joint: a value cannot contain {JOINT!r}, which joins the two")
        axes.append(dict(sorted(joint.items())))
    for axis in axes:
        if "labeled" in axis:
            with at("labeled"):
                axis["labeled"] = list(map(as_labeled, axis["labeled"]))
        with at(LABEL_NOISE):
            levels = [level for level in axis.get(LABEL_NOISE, []) if as_share(level)]
            if len({isinstance(level, str) for level in levels}) > 1:
                raise InputError("give all levels in percent, or none")
    return axes


def amounts_of(
    settings: Settings, axes: list[Axis], experiment: Experiment, source: Entry
) -> list[Labeled]:
    """The amounts of labels at which the axes other than `labeled` are swept."""
    official = experiment.splits == "official"
    published = source.get("official", {"labeled": [10, 100], "repeats": 12})
    counts, repeats = published["labeled"], published["repeats"]
    if experiment.active:
        amounts = [experiment.active.start]
    else:
        with at("labeled"):
            default = counts[-1] if official else DEFAULT_LABELED
            amounts = _listed_amounts(settings.set.get("labeled", default))
    used = [amount for axis in axes or [{}] for amount in axis.get("labeled", amounts) if amount]
    if official and (
        any(amount not in counts for amount in used)
        or settings.train
        # In active learning, repeats with the same split still differ by their pools.
        or (experiment.repeat_count > repeats and not experiment.active)
    ):
        raise InputError(
            f"splits: the official splits have `labeled` {' or '.join(map(str, counts))}, "
            f"`repeats` up to {repeats}, and no `train`"
        )
    if experiment.splits == "unstratified" and any(isinstance(amount, dict) for amount in used):
        raise InputError("splits: `unstratified` ignores classes, so it takes no labels per class")
    if experiment.splits == "group" and settings.train is None:
        raise InputError("splits: `group` needs `train`, the number or share of groups to train on")
    if (few := experiment.tune_at) is not None:
        for amount in used:
            for own in amount.values() if isinstance(amount, dict) else [amount]:
                is_smaller = (as_position(own) or 0) < (as_position(few) or 0)
                if is_smaller or type(own) is not type(few) or (official and own != few):
                    raise InputError(f"tune_at: tuning at {few} would see labels that {own} hides")
    return amounts


def _listed_amounts(given: Any) -> list[Labeled]:
    is_by_class = isinstance(given, dict) and given.keys().isdisjoint(["from", "to"])
    return list(map(as_labeled, [given] if is_by_class else as_values(given)))
