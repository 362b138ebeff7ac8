from lapweave.core.query import Query
from lapweave.core.registry import acquisition
from lapweave.numerics.arrays import Array


@acquisition("random")
def at_random(query: Query) -> Array:
    """Draw rows at random: the baseline that every other acquisition must beat."""
    return query.rng.choice(query.candidates, query.n, replace=False)
