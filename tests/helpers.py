import numpy as np
from scipy import sparse

from lapweave.core.fit import decide
from lapweave.core.method import Method
from lapweave.data import loading
from lapweave.data.spec import DatasetSpec
from lapweave.estimators.functions import as_points


def load(base=None, **keys):
    return loading.load(DatasetSpec(base=base, **keys))[0]


def dense(L):
    return L.toarray() if sparse.issparse(L) else L


def blobs(n=90, d=4, classes=3, spread=1.0, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % classes
    return 2 * rng.normal(size=(classes, d))[y] + spread * rng.normal(size=(n, d)), y


def hide(y, per_class, seed=0):
    rng, shown = np.random.default_rng(seed), np.full(len(y), -1)
    for label in np.unique(y):
        shown[rng.choice(np.flatnonzero(y == label), per_class, replace=False)] = label
    return shown


def fit(method, X, y, pairs=None, **options):
    return next(Method.named(method).fit(as_points(X), y[None], options, [pairs]))


def predict(method, X, y, **options):
    fitted = fit(method, X, y, **options)
    return decide(fitted.scores, fitted.classes)
