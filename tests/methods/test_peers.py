"""The plugin that wraps other libraries' methods."""

from pathlib import Path

import numpy as np
import pytest
from helpers import blobs, fit, hide, predict
from scipy import sparse

from lapweave.core.method import Method
from lapweave.core.plugins import load_plugins
from lapweave.core.points import Points
from lapweave.core.registry import names, unregister

PLUGIN = Path(__file__).parents[2] / "workflow" / "plugins" / "peers.py"
ON_ANY_GRAPH = "amle dynamic nearest peikonal plaplace properly_weighted sparse volume_mbo wnll"


@pytest.fixture(scope="module", autouse=True)
def _plugin():
    before = set(names())
    load_plugins([str(PLUGIN)])
    yield
    for name in set(names()) - before:
        unregister(name)


@pytest.mark.parametrize("name", ON_ANY_GRAPH.split())
def test_graphlearning_labels_the_pieces_that_have_labels_and_no_others(name):
    pytest.importorskip("graphlearning")
    X, truth = blobs(90, spread=0.1)
    X, truth = np.r_[X, X[:9]], np.r_[truth, truth[:9]]
    y = np.where(truth < 2, hide(truth, 8), -1)
    np.testing.assert_array_equal(predict(f"gl_{name}", X, y), np.where(truth < 2, truth, -1))


@pytest.mark.parametrize("name", ["centered_kernel", "multiclass_mbo", "volume_mbo"])
def test_graphlearnings_random_methods_repeat_in_any_order_of_the_rows(name):
    pytest.importorskip("graphlearning")
    X, truth = blobs(120, spread=2)
    y = hide(truth, 3)
    backward = predict(f"gl_{name}", X[::-1], y[::-1])
    np.testing.assert_array_equal(backward[::-1], predict(f"gl_{name}", X, y))


@pytest.mark.parametrize("name", ["sk_logistic", "sk_svm"])
class TestSupervised:
    @pytest.mark.parametrize("per_class", [1, 5])
    def test_a_column_in_large_units_does_not_drown_the_others(self, name, per_class, rng):
        X, truth = blobs(d=20, spread=0.5)
        X = np.column_stack([X, 1e6 * rng.normal(size=90)])
        fitted = fit(name, X, hide(truth, per_class))
        assert np.mean(fitted.scores.argmax(axis=1) == truth) > 0.95
        np.testing.assert_allclose(fitted.extend(X), fitted.scores)

    def test_sparse_features_and_a_class_with_one_label_work(self, name):
        X, truth = blobs(d=20, spread=0.3)
        y = np.where(truth == 0, hide(truth, 1), hide(truth, 3))
        (fitted,) = Method.named(name).fit(Points(sparse.csr_array(X)), y[None], {})
        np.testing.assert_array_equal(fitted.scores.argmax(axis=1), truth)
