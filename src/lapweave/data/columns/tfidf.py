"""Text as tf-idf weights of the short runs of characters in its words.

Unlike whole words, these match across endings and typing errors, and in scripts without spaces.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from lapweave.numerics.arrays import Array

MOST_TERMS = 20_000
MANY_TEXTS = 100  # from here on, a term that is in one text alone is not worth a feature


@dataclass(frozen=True, eq=False)
class Tfidf:
    terms: tuple[str, ...]
    idf: Array
    length: float  # of each row
    entries: ClassVar[int] = 100  # that are not zero, in a typical row

    @classmethod
    def fit(cls, texts: Array, variance: float) -> Self:
        """Different texts are nearly orthogonal, so their variance is their squared length."""
        distinct = len(set(texts.tolist()))
        least = 2 if distinct >= MANY_TEXTS else 1
        if distinct > 1:
            with suppress(ValueError):  # no term is in enough texts
                fitted = _vectorizer(min_df=least, max_features=MOST_TERMS).fit(texts)
                terms = tuple(fitted.get_feature_names_out())
                return cls(terms, fitted.idf_, float(np.sqrt(variance)))
        return cls((), np.zeros(0), 1.0)

    @property
    def width(self) -> int:
        return len(self.terms)

    def __call__(self, texts: Array) -> sparse.csr_array:
        if not self.terms:
            return sparse.csr_array((len(texts), 0))
        vectorizer = _vectorizer(vocabulary=self.terms)
        vectorizer.idf_ = self.idf
        return self.length * sparse.csr_array(vectorizer.transform(texts))


def _vectorizer(**options: Any) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True, **options)
