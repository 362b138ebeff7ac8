from dataclasses import dataclass
from typing import Any

from lapweave.core.options import Options
from lapweave.estimators.base import GraphClassifier


@dataclass(eq=False, repr=False)  # scikit-learn compares by identity, and has its own repr
class TransductiveClassifier(GraphClassifier):
    """Propagate the labels over a neighbor graph of all rows.

    A new row gets the weighted mean of the scores of its nearest fitted rows.

    Parameters
    ----------
    regularizer : str, default="lap"
        The matrix that measures smoothness on the graph: any that `lapweave list` shows.
    k : int, default=None
        Neighbors per row. None means 10, or fewer on tiny data.
    regularizer_params : dict, default=None
        The regularizer's and the learner's options. Their defaults adapt to the data's scale.
    learner : str, default="harmonic"
        "harmonic" gives harmonic functions (Zhu, Ghahramani and Lafferty 2003), and "spreading"
        label spreading, which may overrule a wrong label. "wnll", "poisson" and "poisson_mbo" suit
        one or two labels per class. "smooth_logistic" suits embeddings and citation graphs.
    class_mass : bool, default=False
        Class mass normalization: scale each class's scores to its share of the labels. Only for
        the harmonic learner.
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

    Examples
    --------
    >>> from lapweave import TransductiveClassifier
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> model = TransductiveClassifier(k=2).fit(X, ["a", None, None, None, None, "b"])
    >>> model.transduction_.tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    >>> model.predict([[4.9]]).tolist()
    ['b']
    """

    regularizer: str = "lap"
    k: int | None = None
    regularizer_params: dict[str, Any] | None = None
    learner: str = "harmonic"
    class_mass: bool = False
    columns: dict[Any, str] | None = None
    encoder: str | None = None

    def _method(self) -> tuple[str, Options]:
        options = {"k": self.k} | ({"class_mass": True} if self.class_mass else {})
        return f"{self.regularizer}+{self.learner}", options | (self.regularizer_params or {})
