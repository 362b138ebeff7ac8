"""Saying in plain words what a blend relies on."""

from collections import Counter

LISTED = 3
# By the start of a model's name.
FAMILIES = {
    "given graph": "labels spread over your graph",
    "graph": "labels spread through chains of similar rows",
    "sharp graph": "labels spread through chains of similar rows",
    "smoothed features": "features averaged over neighboring rows",
    "Gaussian": "closeness to the labeled rows",
    "tight Gaussian": "closeness to the labeled rows",
    "linear": "a weighted sum of the features",
    "trees": "decision trees",
    "diffusion": "agreement among neighboring rows",
    "self-training": "a weighted sum of the features, taught and smoothed by neighboring rows",
    "class centers": "closeness to each class's average row",
}


def in_words(shares: dict[str, float]) -> str:
    """The main families of models, each with its share."""
    totals: Counter[str] = Counter()
    for name, share in shares.items():
        totals[FAMILIES[name.partition(" (")[0]]] += round(1000 * share)
    return ", ".join(f"{words} ({total / 1000:.0%})" for words, total in totals.most_common(LISTED))
