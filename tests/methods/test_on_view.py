"""The plugin that runs a peer on one of `auto`'s views."""

import numpy as np
import pytest
from helpers import blobs, hide
from project import ROOT

from lapweave.core.method import Method
from lapweave.core.plugins import load_plugins
from lapweave.core.points import Points
from lapweave.methods.learners._auto.views import Views


@pytest.mark.parametrize("peer", ["poisson", "sk_logistic"])
def test_a_peer_on_a_view_is_that_peer_on_the_views_features(peer, own_registry):
    load_plugins([str(ROOT / "workflow/plugins/on_view.py")])
    X, truth = blobs(120, d=80, spread=4)
    Y = hide(truth, 2)[None]
    options = {"peer": peer, "view": "whitened", "k": 5}
    (fit,) = Method.named("on_view").fit(Points(X), Y, options)
    (direct,) = Method.named(peer).fit(Points(Views(X, False).whitened.X), Y, {"k": 5})
    np.testing.assert_allclose(fit.scores, direct.scores, atol=1e-6)
    np.testing.assert_allclose(fit.extend(X[:9]), direct.scores[:9], atol=1e-4)
