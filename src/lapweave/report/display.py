"""How a report names and orders an experiment's methods, datasets, axes and values.

The names may hold formulas, so they go through `typesetting.py` before anyone reads them. The CSV
files use none of this: they keep the config's own names, in alphabetical order.
"""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass

from lapweave.config.formatting import LABEL_NOISE, NO_SWEEP, ROUND, as_position, joint_parts
from lapweave.report.results import Results, ordered
from lapweave.report.typesetting import with_formulas

IN_WORDS = {
    LABEL_NOISE: "label noise",
    "classes_found": "classes found",
    "n_labeled": "labels spent",
}


@dataclass(frozen=True)
class Display:
    results: Results

    def name(self, key: str, default: str | None = None) -> str:
        given = self.results.manifest.config.names.get(key)
        return with_formulas(given) if given else default or key

    def method(self, method: str) -> str:
        """Its name, followed by any marks that say it saw hidden labels."""
        name = self.name(method, " / ".join(map(self.name, self._parts(method))))
        return name + self.results.names[method].removeprefix(method)

    def is_highlighted(self, method: str) -> bool:
        return not {method, *self._parts(method)}.isdisjoint(self.results.manifest.config.highlight)

    def _parts(self, method: str) -> list[str]:
        """In active learning, the method and its acquisition."""
        return method.rsplit("/", 1) if self.results.experiment.active else [method]

    def methods(self, present: Iterable[str], asked: list[str] | None = None) -> list[str]:
        return self._in_order("methods", present, asked)

    def datasets(self, present: Iterable[str], asked: list[str] | None = None) -> list[str]:
        return self._in_order("datasets", present, asked)

    def _in_order(self, kind: str, present: Iterable[str], asked: list[str] | None) -> list[str]:
        present = set(present)
        first = asked or (self.results.manifest.order or {}).get(kind, [])
        return [name for name in dict.fromkeys([*first, *sorted(present)]) if name in present]

    def metric(self, column: str | None = None) -> str:
        column = column or self.results.metric
        return self.name(column, IN_WORDS.get(column) or self.results.describe(column).title)

    def metric_with_unit(self, column: str | None = None) -> str:
        return self.metric(column) + (" (%)" if self.results.describe(column).is_share else "")

    def axis(self, axis: str, values: Iterable[str] = ()) -> str:
        """The name of one option that is swept. What `labeled` counts depends on its values."""
        if axis == "labeled":
            is_share = any(value.endswith("%") for value in values)
            per_class = self.results.experiment.splits in ("random", "group")
            count = "labels per class" if per_class else "labels"
            return self.name(axis, "labeled share" if is_share else count)
        return self.name(axis, IN_WORDS.get(axis))

    def axes(self, sweep: str) -> str:
        """The name of a sweep's one option, or of both options of a joint sweep."""
        return " and ".join(map(self.axis, joint_parts(sweep)))

    def values(self, values: Iterable[str]) -> dict[str, str]:
        """A short name for each value of one axis, in their order. No two get the same name."""
        values = ordered(values)
        numbers = {v: x for v in values if (x := as_position(v)) and math.isfinite(x)}
        numbers = {value: x for value, x in numbers.items() if not value.endswith("%")}
        names = {value: self.name(value, _in_words(value)) for value in values}
        return names | dict(zip(numbers, _short_numbers(list(numbers.values())), strict=True))

    def phrase(self, axis: str, value: str) -> str:
        """Such as "k = 10" or "5 labels per class"."""
        name, shown = self.axis(axis, [value]), self.values([value])[value]
        is_renamed = axis in self.results.manifest.config.names
        if axis != "labeled" or is_renamed or as_position(value) is None:
            return f"{name} = {shown}"
        if value.endswith("%"):
            return f"{shown} labeled"
        return f"{shown} {name.replace('labels', 'label') if value == '1' else name}"

    def setting(self, sweep: str, value: str, labeled: str, with_labels: bool = True) -> str:
        parts = coordinates(sweep, value, labeled)
        if not with_labels and len(parts) > 1 and "labeled" not in joint_parts(sweep):
            parts.pop("labeled")
        return ", ".join(self.phrase(*part) for part in parts.items())


def coordinates(sweep: str, value: str, labeled: str) -> dict[str, str]:
    """A setting's value on each of its axes, and its amount of labels."""
    if sweep == NO_SWEEP:
        return {"labeled": labeled}
    axes = dict(zip(joint_parts(sweep), joint_parts(value), strict=True))
    return axes if sweep == ROUND else axes | {"labeled": labeled}


def listed(names: list[str]) -> str:
    """Such as "a, b and c"."""
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def _in_words(value: str) -> str:
    """A mapping, such as counts of labels by class, without the punctuation of its JSON."""
    try:
        return ", ".join(f"{key}: {inner}" for key, inner in json.loads(value).items())
    except (ValueError, AttributeError):
        return value or "default"


def _short_numbers(numbers: list[float]) -> list[str]:
    """Powers of ten as such if they get long, and others with three digits if that is enough."""
    powers = [math.log10(abs(number)) for number in numbers]
    if min(numbers, default=0) > 0 and not any(p % 1 for p in powers) and max(map(abs, powers)) > 3:
        return [with_formulas(f"$10^{{{power:.0f}}}$") for power in powers]
    for digits in range(3, 13):
        texts = [f"{x:.0f}" if x % 1 == 0 and abs(x) < 1e6 else f"{x:.{digits}g}" for x in numbers]
        if len(set(texts)) == len(texts):
            break
    return list(map(_with_exponent, texts))


def _with_exponent(number: str) -> str:
    mantissa, _, exponent = number.partition("e")
    if not exponent:
        return number
    if 0 < int(exponent) < 6:
        return f"{float(number):.0f}"
    factor = "" if mantissa == "1" else rf"{mantissa}{{\times}}"
    return with_formulas(f"${factor}10^{{{int(exponent)}}}$")
