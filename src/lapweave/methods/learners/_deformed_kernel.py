"""Manifold regularization (Belkin, Niyogi and Sindhwani 2006), which the kernel learners share.

Each minimizes (1/l) Σ loss(y_i f_i) + γ_A ‖f‖² + (γ_I / n²) fᵀLf. That is a supervised problem on
the labeled points with the deformed kernel K (I + rLK)⁻¹, where r = γ_I / (γ_A n²). With K = RRᵀ
and RᵀLR = U diag(s) Uᵀ, the deformed kernel is Φ diag(1 / (1 + rs)) Φᵀ for Φ = RU, so one
decomposition serves every γ, split and fold. The deformed kernel is from Sindhwani, Niyogi and
Belkin (2005).
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from lapweave._utils.caching import shared
from lapweave._utils.errors import InputError
from lapweave._utils.memory import require_memory
from lapweave.core.fit import Fit
from lapweave.core.graph import Graph
from lapweave.core.namespaces import F
from lapweave.core.options import Count, NonNegative, Notes, Options, Positive
from lapweave.core.points import Points
from lapweave.core.registry import Facts, learner
from lapweave.methods.learners import _kernel_coordinates as kernels
from lapweave.numerics.arrays import Array, Labels, blocks, one_hot
from lapweave.numerics.distances import squared_norms
from lapweave.selection.folds import stratified_folds

# A loss's regularization path. Given a kernel, ±1 targets and decreasing ridges l·γ_A, it yields
# for each ridge the weights on the labeled points, the intercepts, and whether they converged.
LossPath = Callable[[Array, Array, Sequence[float]], Iterable[tuple[Array, Array, bool]]]

DEFAULT_GAMMA_A = 1e-6
DEFAULT_DEFORMATION = 100


@dataclass(frozen=True, eq=False)
class Deformation:
    """The eigendecomposition RᵀLR = U diag(s) Uᵀ. Without a graph, s is zero and U is None."""

    coordinates: kernels.Coordinates
    s: Array
    U: Array | None

    def phi(self, rows: Array) -> Array:
        R = self.coordinates.at(rows)
        return R if self.U is None else R @ self.U


@dataclass(frozen=True)
class Setting:
    """A deformed kernel and its ridge, for one choice of the options."""

    deformation: Deformation
    r: float
    gamma_a: float

    @property
    def shrinkage(self) -> Array:
        return 1 / (1 + self.r * self.deformation.s)

    def fit(self, w: Array, intercept: Array) -> Fit:
        """The function Φ w + intercept."""
        coordinates, U = self.deformation.coordinates, self.deformation.U
        w = w if U is None else U @ w
        extend = coordinates.expansion(w, intercept)
        notes: Notes = {"landmarks": coordinates.landmarks} if coordinates.landmarks else {}
        return Fit(coordinates.nodes.spread(coordinates.R @ w + intercept), extend, notes)


def setting_of(
    graph: Graph,
    *,
    gamma_a: Positive | None = None,
    gamma_i: NonNegative | None = None,
    kernel: kernels.KernelName = "rbf",
    gamma: Positive | None = None,
    gamma_scale: Positive = 1.0,
    landmarks: Count | None = None,
    exact: bool = False,
) -> Setting:
    """Resolve the options. The keywords here are those of every kernel learner."""
    n = len(graph.points)
    if landmarks is None and len(graph.points.plain.nodes) > kernels.EXACT_UP_TO and not exact:
        landmarks = kernels.LANDMARKS
    basis = kernels.coordinates(graph.points, kernel, gamma, gamma_scale, landmarks)
    if kernel == "precomputed" and graph.regularizer and graph.edit is None:
        graph = graph.on(_in_kernel_space(basis))  # neighbors by the kernel's own distance
    size = 1.0 if kernel == "rbf" else float(basis.nodes.spread(squared_norms(basis.R)).mean())
    gamma_a = DEFAULT_GAMMA_A * size if gamma_a is None else gamma_a
    if graph.regularizer is None or gamma_i == 0:
        return Setting(_undeformed(basis), 0.0, gamma_a)
    if gamma_i is None:
        r = DEFAULT_DEFORMATION / size / (graph.varied().matrix.diagonal().mean() or 1)
    else:
        r = gamma_i / (gamma_a * n**2)
    # Rounded, so that equal ratios on a grid are recognized as equal.
    return Setting(_deformation(graph, basis), float(f"{r:.13e}"), gamma_a)


def kernel_learner(name: str, validate: Callable[..., Any]) -> Callable[[F], F]:
    """`learner`, with the options and the needs for memory that the kernel learners share."""
    memory: Facts = {"dense_up_to": kernels.EXACT_UP_TO, "bytes_per_point": 20 * kernels.LANDMARKS}
    return learner(name, matrix="optional", validate=validate, options_of=setting_of, **memory)


@shared()
def _in_kernel_space(basis: kernels.Coordinates) -> Points:
    return Points(basis.nodes.spread(basis.R))


@shared()
def _undeformed(basis: kernels.Coordinates) -> Deformation:
    return Deformation(basis, np.zeros(basis.R.shape[1]), None)


@shared(keep=2)
def _deformation(graph: Graph, basis: kernels.Coordinates) -> Deformation:
    L, R = graph.matrix, basis.R
    if not np.array_equal(graph.nodes.index, basis.nodes.index):
        R = basis.at(graph.nodes.first)
    M = sum(R[part].T @ (L[part] @ R) for part in blocks(len(R), R.shape[1] // 8))
    s, U = linalg.eigh(M, overwrite_a=True, check_finite=False, driver="evd")
    if s[0] < -1e-7 * abs(s[-1]) - 1e-12 * abs(L).max() * np.vdot(R, R):
        raise InputError("the regularizer's matrix is not positive semi-definite")
    # A large r would magnify rounding noise in the null space into a real penalty.
    return Deformation(basis, np.where(s > 1e-14 * s[-1], s, 0), U)


def targets(y: Labels, classes: int | None = None) -> Array:
    return 2 * one_hot(y, classes) - 1


def gram(phi: Array, setting: Setting) -> Array:
    count = len(phi)
    instead = "use fewer labels, or the squared loss"
    require_memory(32 * count**2, f"a kernel on {count:,} labeled points", instead)
    root = phi * np.sqrt(setting.shrinkage)
    return root @ root.T


def fit_loss(path: LossPath, graph: Graph, y: Labels, options: Options) -> Fit:
    if y.max() == 0:
        raise InputError("this learner needs labels of at least two classes")
    setting = setting_of(graph, **options)
    rows = np.flatnonzero(y >= 0)
    phi = setting.deformation.phi(rows)
    ((A, b, converged),) = path(gram(phi, setting), targets(y[rows]), [len(rows) * setting.gamma_a])
    if not converged:
        raise ArithmeticError("the fit is too ill-conditioned to converge; raise gamma_a")
    return setting.fit(setting.shrinkage[:, None] * (phi.T @ A), b)


def kernels_on(
    rows: Array, graph: Graph, settings: Sequence[Options]
) -> Iterator[tuple[Array, list[int], Array]]:
    """Each distinct deformed kernel on `rows`, and the settings that use it, by decreasing γ_A."""
    users: dict[Any, list[tuple[float, int]]] = defaultdict(list)
    for index, options in enumerate(settings):
        setting = setting_of(graph, **options)
        users[setting.deformation, setting.r].append((-setting.gamma_a, index))
    phis = {deformation: deformation.phi(rows) for deformation in {key[0] for key in users}}
    for (deformation, r), group in users.items():
        gammas, indices = zip(*sorted(group), strict=True)
        yield gram(phis[deformation], Setting(deformation, r, 0)), list(indices), -np.array(gammas)


def grid_scores(
    path: LossPath, graph: Graph, y: Labels, settings: Sequence[Options], held_out: Sequence[Array]
) -> Array:
    """Every setting's scores on the labeled points, each from a fit without its part of `held_out`.

    The parts index the labeled points; a point in none of them keeps zero scores.
    """
    rows = np.flatnonzero(y >= 0)
    T = targets(y[rows])
    scores = np.zeros((len(settings), *T.shape))
    for K, indices, gammas in kernels_on(rows, graph, settings):
        for held in held_out:
            rest = np.delete(np.arange(len(rows)), held)
            solutions = path(K[np.ix_(rest, rest)], T[rest], len(rest) * gammas)
            across = K[np.ix_(held, rest)]
            for index, (A, b, converged) in zip(indices, solutions, strict=True):
                scores[index, held] = across @ A + b if converged else np.nan
    return scores


def cross_validate(path: LossPath, graph: Graph, y: Labels, settings: Sequence[Options]) -> Array:
    folds = stratified_folds(y[y >= 0], ranks=graph.points.ranks[y >= 0])
    return grid_scores(path, graph, y, settings, folds)
