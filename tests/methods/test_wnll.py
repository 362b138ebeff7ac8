import literal
import numpy as np
import pytest
from helpers import blobs, fit, hide


@pytest.mark.parametrize(("n", "per_class"), [(90, 5), (600, 1)])
def test_wnll_is_the_harmonic_function_on_the_reweighted_graph(n, per_class):
    X, truth = blobs(n, spread=2)
    y = hide(truth, per_class)
    known = y >= 0
    w = np.where(known, n / known.sum(), 1)
    W = literal.weights(X, k=8, t=9) * (w[:, None] + w)
    L = np.diag(W.sum(axis=1)) - W
    F = (y[:, None] == range(3)).astype(float)
    F[~known] = np.linalg.solve(L[~known][:, ~known], W[~known][:, known] @ F[known])
    found = fit("wnll", X, y, k=8, t=9).scores
    # The labels are held by a finite weight, as in `harmonic`.
    np.testing.assert_allclose(found, F, atol=1e-3)
    np.testing.assert_array_equal(found.argmax(axis=1), F.argmax(axis=1))
