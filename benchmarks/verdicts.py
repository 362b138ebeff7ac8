"""How often verdicts are wrong, and how often `repeats_needed` is enough, in simulated studies.

Run `python benchmarks/verdicts.py`. In every study the truth lies on the claim's boundary, so
"holds" and "fails" both count as wrong. docs/results.md has the results.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from lapweave.config.claims import Claim
from lapweave.numerics.arrays import Array
from lapweave.report.decisions import Outcome, Test, repeats_needed
from lapweave.report.hypotheses import Hypothesis, against_rival, on_its_own
from lapweave.report.statistics import LEVEL

SCORE, MARGIN, SPREAD = 0.8, 0.01, 0.05
Shape = tuple[int, ...]
Noise = Callable[[np.random.Generator, Shape], Array]

# Each has a mean of zero.
NOISES: dict[str, Noise] = {
    "normal": lambda rng, shape: rng.normal(0, SPREAD, shape),
    "skewed": lambda rng, shape: SPREAD - rng.exponential(SPREAD, shape),
    "20 scored points": lambda rng, shape: rng.binomial(20, 0.9, shape) / 20 - 0.9,
    "two scores": lambda rng, shape: rng.choice([-SPREAD, SPREAD], shape),
    "rare collapse": lambda rng, shape: 0.04 - 0.4 * (rng.random(shape) < 0.1),
}
# What a claim says, and by how much the method's mean curve rises, or lies above the rivals'.
CLAIMS: dict[str, tuple[dict[str, object], float, float]] = {
    "beats": ({"beats": "rival"}, 0, 0),
    "alike": ({"alike": "rival"}, 0, MARGIN),
    "steadier_than": ({"steadier_than": "rival"}, 0, 0),
    "steady": ({"steady": True}, MARGIN, 0),
    "not steady": ({"steady": False}, MARGIN, 0),
    "trend": ({"trend": "rising"}, 0, 0),
    "trend of a lead": ({"trend": "falling", "beats": "rival"}, 0, 0),
    "peaks_at": ({"peaks_at": 0}, 0, 0),
    "above": ({"above": SCORE}, 0, 0),
    "below": ({"below": SCORE}, 0, 0),
}


def claim_of(**says: object) -> Claim:
    return Claim.model_validate({"method": "m", "over": "k", "margin": MARGIN} | says)


def verdicts_of(hypotheses: list[Hypothesis], distinct: float = np.inf) -> Array:
    level = LEVEL / len(hypotheses)
    return np.min([Test(each, level, distinct).outcomes() for each in hypotheses], axis=0)


def wrong_share(verdicts: Array) -> float:
    return float(np.isin(verdicts, [Outcome.HOLDS, Outcome.FAILS]).mean())


def error_rate(kind: str, noise: Noise, repeats: int, size: int, runs: int) -> float:
    """A study has `size` datasets and as many rivals, and the fewest values, times `size`."""
    rng = np.random.default_rng([repeats, size])
    says, rise, lead = CLAIMS[kind]
    claim = claim_of(**says)
    values = [str(value) for value in range(size * (1 + claim.compares_values))]
    shape = repeats, runs, len(values)
    hypotheses: list[Hypothesis] = []
    for _ in range(size):
        curves = SCORE + lead + np.linspace(0, rise, len(values)) + noise(rng, shape)
        if claim.rivals:
            rivals = (SCORE + noise(rng, shape) for _ in range(size))
            hypotheses += [against_rival(claim, "rival", curves, each, 1) for each in rivals]
        else:
            hypotheses += on_its_own(claim, curves, values, 1)
    return wrong_share(verdicts_of(hypotheses))


def error_rate_of_unlike_methods(noise: Noise, repeats: int, runs: int) -> float:
    """Two methods have the same mean, but only one varies, so pairing cancels no skew."""
    effects = noise(np.random.default_rng(repeats), (repeats, runs, 1))
    return wrong_share(verdicts_of([Hypothesis("rival", effects, margin=MARGIN)]))


def error_rate_with_groups(groups: int, repeats: int, runs: int, counted: bool = True) -> float:
    """Each split holds out one group, and a method's lead depends mostly on which."""
    rng = np.random.default_rng([groups, repeats])
    leads = rng.normal(0, SPREAD, (runs, groups))
    leads -= leads.mean(axis=1, keepdims=True)
    held_out = rng.integers(groups, size=(runs, repeats))
    effects = np.take_along_axis(leads, held_out, 1) + rng.normal(0, SPREAD / 10, held_out.shape)
    distinct = np.array([len(set(row)) if counted else repeats for row in held_out])
    verdicts = [
        verdicts_of([Hypothesis("", effects[distinct == each].T[..., None], margin=MARGIN)], each)
        for each in set(distinct)
    ]
    return wrong_share(np.concatenate(verdicts))


def rerun_undecided(lead: float, size: int, repeats: int, runs: int) -> dict[str, float]:
    """Extend each undecided `beats` claim to its `repeats_needed`, keeping the earlier splits."""
    rng = np.random.default_rng([size, repeats])
    first, final, needed = [], [], []
    for _ in range(runs):
        drawn = rng.normal(lead, 2 * MARGIN, (size, repeats, 1))
        hypotheses = [Hypothesis("rival", effects, margin=MARGIN) for effects in drawn]
        first.append(verdicts_of(hypotheses))
        if first[-1] == Outcome.UNDECIDED:
            total = repeats_needed([Test(each, LEVEL / size) for each in hypotheses], repeats)
            needed.append(total or repeats)
            more = rng.normal(lead, 2 * MARGIN, (size, needed[-1] - repeats, 1))
            hypotheses = [replace(hypotheses[0], effects=e) for e in np.hstack([drawn, more])]
        final.append(verdicts_of(hypotheses))
    again = np.array(final)[np.equal(first, Outcome.UNDECIDED)]
    return {
        "median needed": float(np.median(needed)),
        "then decided": float(100 * np.mean(again != Outcome.UNDECIDED)),
        "holds or fails in either run": 100 * wrong_share(np.array(final)),
    }


def main(runs: int = 10_000, counts: tuple[int, ...] = (2, 3, 5, 10, 20)) -> None:
    def show(title: str, rows: dict[object, object]) -> None:
        print(title, pd.DataFrame(rows).T.round(1).to_string(), "", sep="\n")

    def worst(kind: str, noise: Noise) -> float:
        return 100 * max(error_rate(kind, noise, *each, runs) for each in product(counts, (1, 3)))

    show(
        f"Percent wrong, at worst over {counts} repeats, and one or three datasets and rivals",
        {kind: {name: worst(kind, noise) for name, noise in NOISES.items()} for kind in CLAIMS},
    )
    show(
        "Percent wrong for `beats` if only one method's scores vary, by repeats",
        {
            name: {n: 100 * error_rate_of_unlike_methods(noise, n, runs) for n in (*counts, 50)}
            for name, noise in NOISES.items()
        },
    )
    show(
        "Percent wrong by groups, whether recurring sets are counted once, and repeats",
        {
            (groups, once): {n: 100 * error_rate_with_groups(groups, n, runs, once) for n in counts}
            for groups, once in product((2, 4, 8), (True, False))
        },
    )
    show(
        "Undecided claims run again, by true lead, tests and first repeats",
        {
            each: rerun_undecided(*each, runs // 10)
            for each in product((0, MARGIN / 2, MARGIN, 2 * MARGIN), (1, 3), (5, 10))
        },
    )


if __name__ == "__main__":
    main()
