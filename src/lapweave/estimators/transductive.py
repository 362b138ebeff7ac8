from typing import Any

from lapweave.core.options import Options
from lapweave.estimators.base import GraphClassifier


class TransductiveClassifier(GraphClassifier):
    """Spread the labels over a graph of all rows.

    Parameters
    ----------
    regularizer : str
        Any that `lapweave list` shows.
    k : int, optional
        Neighbors per row: 10, or fewer on tiny data.
    regularizer_params : dict, optional
        The regularizer's options. Left out, they follow the data's scale.
    learner : {"harmonic", "poisson"}
    class_mass : bool
        Scale each class's scores to its share of the labels (harmonic only).

    Attributes
    ----------
    transduction_ : each fitted row's label; given labels are returned as given.
    unreached_ : the rows that no label reaches, which take the nearest reached row's class.
    scores_ : each fitted row's score for each of `classes_`.
    """

    def __init__(
        self,
        regularizer: str = "lap",
        k: int | None = None,
        regularizer_params: dict[str, Any] | None = None,
        learner: str = "harmonic",
        class_mass: bool = False,
    ) -> None:
        self.regularizer = regularizer
        self.k = k
        self.regularizer_params = regularizer_params
        self.learner = learner
        self.class_mass = class_mass

    def _method(self) -> tuple[str, Options]:
        options = {"k": self.k} | ({"class_mass": True} if self.class_mass else {})
        return f"{self.regularizer}+{self.learner}", options | (self.regularizer_params or {})
