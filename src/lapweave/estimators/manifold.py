from dataclasses import dataclass
from typing import Any

from lapweave._utils.errors import InputError, unknown
from lapweave.core.fit import Fit
from lapweave.core.options import Options
from lapweave.core.points import Points
from lapweave.estimators.base import GraphClassifier
from lapweave.numerics.arrays import Labels

LEARNERS = {"squared": "kls", "hinge": "svm", "logistic": "logistic"}


@dataclass(eq=False, repr=False)  # scikit-learn compares by identity, and has its own repr
class ManifoldClassifier(GraphClassifier):
    """A kernel classifier with manifold regularization (Belkin, Niyogi and Sindhwani 2006).

    With l labeled rows among n, and the regularizer's matrix L, it finds the function f that
    minimizes ``(1/l) Σ loss + gamma_a ‖f‖² + (gamma_i / n²) fᵀLf``.

    Parameters
    ----------
    regularizer : str or None, default="lap"
        Any that `lapweave list` shows, or None for the same classifier without a graph.
    k : int, default=None
        Neighbors per row. None means 10, or fewer on tiny data.
    regularizer_params : dict, default=None
        The regularizer's options. Their defaults adapt to the scale of the data.
    loss : {"squared", "hinge", "logistic"}, default="squared"
        Kernel least squares, a support vector machine, or kernel logistic regression.
    kernel : {"rbf", "linear", "precomputed"}, default="rbf"
        With "precomputed", X holds each row's kernel values against the fitted rows.
    gamma : float, default=None
        The RBF kernel is exp(-gamma d²) at distance d. None adapts it to the data.
    gamma_a, gamma_i : float, default=None
        The weights of the kernel norm and of the graph penalty. None adapts them to the data.
    landmarks : int, default=None
        Use a Nyström approximation of the kernel on this many rows. None means 2,500 if there are
        over 5,000 rows, and otherwise no approximation.
    exact : bool, default=False
        Approximate neither the kernel nor the neighbor search.
    columns : dict of str to str, default=None
        The kinds of a data frame's columns that would be misread, such as `{"zip": "category"}`.
    encoder : str, default=None
        For free text, a sentence encoder's name or folder, or "tfidf". None means the best that is
        installed.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, sorted.
    transduction_ : ndarray of shape (n_samples,)
        The label of each fitted row. A given label is never changed.
    scores_ : ndarray of shape (n_samples, n_classes)
        Each fitted row's score for each class. These are not probabilities.
    unreached_ : ndarray of bool, of shape (n_samples,)
        The rows that no label reached. Each takes the scores of the nearest row that one did.
    landmarks_ : int or None
        The number of landmarks, or None if the kernel is exact.

    Examples
    --------
    >>> from lapweave import ManifoldClassifier
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> model = ManifoldClassifier(k=2).fit(X, ["a", None, None, None, None, "b"])
    >>> model.transduction_.tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    >>> model.predict([[4.9]]).tolist()
    ['b']
    """

    regularizer: str | None = "lap"
    k: int | None = None
    regularizer_params: dict[str, Any] | None = None
    loss: str = "squared"
    kernel: str = "rbf"
    gamma: float | None = None
    gamma_a: float | None = None
    gamma_i: float | None = None
    landmarks: int | None = None
    exact: bool = False
    columns: dict[Any, str] | None = None
    encoder: str | None = None

    def _method(self) -> tuple[str, Options]:
        if self.loss not in LEARNERS:
            raise InputError(unknown("loss", self.loss, LEARNERS))
        names = "kernel", "gamma", "gamma_a", "gamma_i", "landmarks", "exact"
        options = {name: getattr(self, name) for name in names}
        if self.regularizer is None:
            return LEARNERS[self.loss], options
        options |= {"k": self.k} | (self.regularizer_params or {})
        return f"{self.regularizer}+{LEARNERS[self.loss]}", options

    def _keep(self, fit: Fit, points: Points, y: Labels) -> None:
        self.landmarks_ = int(fit.notes["landmarks"]) if "landmarks" in fit.notes else None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
