"""Which options of a method get a seed of each repeat."""

from lapweave.pipeline.planning.curves import Curve

SEED_OPTIONS = ("random_state", "seed")


def seeded_options(curve: Curve, reseed: bool) -> list[str] | None:
    """The options to seed, or None if the method's fits need no seeds at all.

    A value from the config is always kept. So is a fixed default, unless the experiment asks to
    `reseed`; a scikit-learn classifier has the fixed default 0.
    """
    given = curve.conditions[0].options | (curve.tuning.grid if curve.tuning else {})
    seeded = {
        name
        for part in curve.method.parts
        for name, option in part.options.items()
        if name in SEED_OPTIONS and name not in given
        if reseed or (part.plugin and option.default in (None, option.empty))
    }
    # Users' code may draw from the global generators, which are seeded along with the options.
    is_users = not all(part.is_built_in for part in curve.method.parts)
    return sorted(seeded) if seeded or (reseed and is_users) else None
