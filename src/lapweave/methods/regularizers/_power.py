"""x^q in plain arithmetic, which the compiler vectorizes. The C library's is ten times slower."""

import math

import numpy as np

from lapweave.numerics.compiling import compiled

LN2 = math.log(2)
ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
ATANH = tuple(2 / (2 * n + 1) for n in reversed(range(11)))
EXP = tuple(1 / math.factorial(n) for n in reversed(range(14)))


@compiled(inline="always")
def power(x: float, q: float) -> float:
    """For x and x^q between 1e-300 and 1e300, to a relative error of 1e-13."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - ROOT_HALF) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)  # from √½ to √2
    s, series = (mantissa - 1) / (mantissa + 1), 0.0
    for n in range(len(ATANH)):
        series = series * (s * s) + ATANH[n]
    log = q * (exponent * LN2 + s * series)
    whole = np.rint(log * (1 / LN2))
    rest, result = log - whole * LN2, 0.0
    for n in range(len(EXP)):
        result = result * rest + EXP[n]
    return result * np.int64((np.int64(whole) + 1023) << 52).view(np.float64)
