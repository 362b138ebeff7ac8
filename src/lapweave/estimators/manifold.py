from typing import Any

from lapweave._utils.errors import InputError, unknown
from lapweave.core.fit import Fit
from lapweave.core.options import Options
from lapweave.estimators.base import GraphClassifier

LEARNERS = {"squared": "kls", "hinge": "svm", "logistic": "logistic"}


class ManifoldClassifier(GraphClassifier):
    """Minimize (1/l) Σ loss + gamma_a ‖f‖² + (gamma_i / n²) fᵀLf over a kernel's functions.

    Parameters
    ----------
    regularizer : str or None
        Any that `lapweave list` shows, or None for the same learner without a graph.
    k, regularizer_params
        As for `TransductiveClassifier`.
    loss : {"squared", "hinge", "logistic"}
    kernel : {"rbf", "linear", "precomputed"}
    gamma, gamma_a, gamma_i : float, optional
        The RBF kernel is exp(-gamma d²). Left out, all three follow the data's scale.
    landmarks : int, optional
        Approximate the kernel through this many rows: by default 2,500, past 5,000 rows.
    exact : bool
        Approximate neither the kernel nor the neighbors.

    Attributes
    ----------
    transduction_, scores_
        As for `TransductiveClassifier`.
    landmarks_ : the number of landmarks, or None if the kernel is exact.
    """

    def __init__(
        self,
        regularizer: str | None = "lap",
        k: int | None = None,
        regularizer_params: dict[str, Any] | None = None,
        loss: str = "squared",
        kernel: str = "rbf",
        gamma: float | None = None,
        gamma_a: float | None = None,
        gamma_i: float | None = None,
        landmarks: int | None = None,
        exact: bool = False,
    ) -> None:
        self.regularizer = regularizer
        self.k = k
        self.regularizer_params = regularizer_params
        self.loss = loss
        self.kernel = kernel
        self.gamma = gamma
        self.gamma_a = gamma_a
        self.gamma_i = gamma_i
        self.landmarks = landmarks
        self.exact = exact

    def _method(self) -> tuple[str, Options]:
        if self.loss not in LEARNERS:
            raise InputError(unknown("loss", self.loss, LEARNERS))
        names = "kernel", "gamma", "gamma_a", "gamma_i", "landmarks", "exact"
        options = {name: getattr(self, name) for name in names}
        if self.regularizer is None:
            return LEARNERS[self.loss], options
        options |= {"k": self.k} | (self.regularizer_params or {})
        return f"{self.regularizer}+{LEARNERS[self.loss]}", options

    def _keep(self, fit: Fit) -> None:
        self.landmarks_ = fit.notes.get("landmarks")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
