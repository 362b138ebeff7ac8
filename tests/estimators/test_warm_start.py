import pickle

import numpy as np
import pytest
from helpers import blobs, hide
from scipy import sparse

from lapweave import AutoClassifier
from lapweave.numerics.neighbors import search

X, TRUTH = blobs(400, spread=2)
FEW, MORE = hide(TRUTH, 3), hide(TRUTH, 6)


def assert_as_if_fitted_afresh(model, *data):
    fresh = AutoClassifier().fit(*data)
    np.testing.assert_array_equal(model.label_distributions_, fresh.label_distributions_)
    np.testing.assert_array_equal(model.novelty_, fresh.novelty_)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_warm_refit_searches_no_neighbors_and_changes_no_result(form, monkeypatch):
    model = AutoClassifier(warm_start=True).fit(form(X), FEW)
    with monkeypatch.context() as patched:
        patched.delattr(search, "search")
        model.fit(form(X), MORE)
    assert_as_if_fitted_afresh(model, form(X), MORE)


def test_rows_that_were_changed_in_place_are_noticed():
    rows = X.copy()
    model = AutoClassifier(warm_start=True).fit(rows, FEW)
    rows[::2] = rows[::-2].copy()
    assert_as_if_fitted_afresh(model.fit(rows, MORE), rows, MORE)


def test_another_graph_is_noticed():
    near, far = (sparse.diags_array([1.0, 1.0], offsets=[-k, k], shape=(400, 400)) for k in (1, 3))
    model = AutoClassifier(warm_start=True).fit(X, FEW, near)
    assert_as_if_fitted_afresh(model.fit(X, MORE, far), X, MORE, far)


def test_a_pickle_leaves_the_kept_work_out():
    warm, cold = (AutoClassifier(warm_start=flag).fit(X, FEW) for flag in (True, False))
    assert len(pickle.dumps(warm)) == pytest.approx(len(pickle.dumps(cold)), rel=0.01)
