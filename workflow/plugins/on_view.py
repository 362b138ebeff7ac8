"""Run a peer on one of `auto`'s views, so that a comparison does not just measure preprocessing."""

from importlib import import_module
from typing import Literal

from lapweave import Fit, InputError, learner
from lapweave._utils.caching import shared
from lapweave.core.method import Method
from lapweave.core.points import Points
from lapweave.core.registry import names

ViewName = Literal["plain", "standardized", "leading", "leveled", "whitened"]


@learner("on_view")
def on_view(graph, y, *, peer: str = "poisson", view: ViewName = "plain"):
    """A learner of lapweave or of peers.py at its defaults, on a view and that view's graph."""
    if peer not in names():  # a job loads only its own plugin
        import_module("peers")
    points, transform = viewed(graph.points, view)
    fit = next(Method.named(peer).learn(graph.on(points), y[None], {}))
    return Fit(fit.scores, transform.then(fit.extend), fit.notes)


@shared(keep=5)
def viewed(points, name):
    """A view's points, and the transform that takes new rows there."""
    views = views_of(points)
    if name not in ("plain", "standardized") and not views.has_directions:
        raise InputError(f"the features have too few dimensions for the view `{name}`")
    view = getattr(views, name)
    return Points(view.X), view.transform


@shared()
def views_of(points):
    from lapweave.methods.learners._auto.views import Views

    return Views(points.X, exact=False)
