"""One spelling for the cells that mean the same text, category or truth value."""

import re
import unicodedata

from lapweave._utils.text import normalized
from lapweave.data.columns.column import is_missing

TRUE, FALSE = ("true", "yes"), ("false", "no")
BOOLEANS = dict.fromkeys([*TRUE, "t", "y", "1"], 1.0) | dict.fromkeys([*FALSE, "f", "n", "0"], 0.0)
CODE_LENGTH = 2  # up to this length letter case may have a meaning, as in the genotypes Aa and AA
CASELESS_WORDS = ("no", "ok")


def as_text(cell: str) -> str:
    return "" if is_missing(cell) else " ".join(cell.replace("\0", "").split())


def as_category(cell: str) -> str:
    """Male, MALE and "male." are one category, as are 3 and 3.0. The codes Aa and AA are not."""
    name = unicodedata.normalize("NFKC", as_text(cell)).rstrip(".")
    name = re.sub(r"^(-?\d+)\.0+$", r"\1", name)
    is_code = len(name) <= CODE_LENGTH and name.casefold() not in CASELESS_WORDS
    return name if is_code else normalized(name)


def as_boolean(cell: str) -> float:
    """1 for yes, 0 for no, and NaN for anything else."""
    return BOOLEANS.get(as_category(cell).casefold(), float("nan"))
