"""A radial function at every site plus an unpenalized trend, and its scores at any λ.

With K the matrix of radial functions and T that of the trend, both weighted, the coefficients
solve (K + λI)δ + Ta = y and Tᵀδ = 0. Projecting the trend out of K leaves a matrix whose
eigenvectors are the Demmler–Reinsch basis, and whose eigenvalues are 1/d. See chapter 10.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module

import numpy as np

from splinelib.arrays import Floats, batches
from splinelib.bases.radial import Radial
from splinelib.solvers.demmler_reinsch import Spectrum
from splinelib.solvers.surface.eigencoordinates import compressed, eigencoordinates
from splinelib.solvers.surface.sites import Sites
from splinelib.triangular import invert_upper

_EPSILON = float(np.finfo(float).eps)


@cache
def _has_lapack() -> bool:
    """SciPy's LAPACK has quicker routes than the eigenvectors, but the book's page has no SciPy."""
    try:
        import_module("scipy.linalg")
    except ModuleNotFoundError:
        return False
    return True


class SurfaceSpectrum(Spectrum):
    """A spectrum whose coordinates in the null space are not needed, and stand at 0."""

    def __init__(
        self,
        rows: int,
        null_dimension: int,
        inverse_eigenvalues: Floats,
        coordinates: Floats,
        unexplained: float,
    ) -> None:
        self.rows, self.null_dimension = rows, null_dimension
        self.df_range = null_dimension, null_dimension + len(inverse_eigenvalues)
        self.inverse_eigenvalues = inverse_eigenvalues
        self.coordinates = np.concatenate([np.zeros(null_dimension), coordinates])
        self.left_over = unexplained


@dataclass(frozen=True, eq=False)
class SurfaceProblem:
    """A `Problem`. The trend is a plane, or for Gaussians a constant."""

    sites: Sites
    radial: Radial

    @property
    def lam_unit(self) -> float:
        """A thin plate's λ has the units of x² on a map and x in space; a Gaussian's has none."""
        power = 0 if self.radial.gamma is not None else 4 - self.sites.points.shape[1]
        return math.prod([self.sites.rows.weight_unit] + [self.sites.unit] * power)

    def trend(self, points: Floats) -> Floats:
        slopes = points.shape[1] if self.radial.gamma is None else 0
        columns = np.empty((len(points), 1 + slopes), order="F")
        columns[:, 0], columns[:, 1:] = 1, points[:, :slopes]
        return columns

    @property
    def rounding(self) -> float:
        """The rounding error of an eigenvalue. Directions weaker than this cannot be resolved."""
        return 4 * _EPSILON * self.sites.rows.total_weight * max(self.radial.at_zero, 0.1)

    @property
    def least_lam(self) -> float:
        """Below this, λ acts as 0 on the directions that cannot be resolved."""
        return 1000 * self.rounding

    @cached_property
    def spectrum(self) -> SurfaceSpectrum:
        """All that REML, GCV and df need."""
        if not _has_lapack():
            return self.with_directions
        matrix, target, outside = self._projected(), self._detrended, 0.0
        if self.radial.gamma is not None:
            matrix, target, outside = compressed(matrix, target, 8 * self.rounding / len(target))
        inverse_eigenvalues, coordinates = eigencoordinates(matrix, target)
        count = self._count_resolved(inverse_eigenvalues)
        return self._spectrum(
            inverse_eigenvalues[:count],
            coordinates[:count],
            outside + (coordinates[count:] ** 2).sum(),
        )

    @cached_property
    def with_directions(self) -> SurfaceSpectrum:
        """The spectrum, and each direction's weighted values at the sites."""
        if _has_lapack():
            from scipy.linalg import eigh

            inverse_eigenvalues, penalized = eigh(
                self._projected(), overwrite_a=True, check_finite=False, driver="evd"
            )
        else:
            inverse_eigenvalues, penalized = np.linalg.eigh(self._projected())
        frame, count = self._trend_qr[0], self._count_resolved(inverse_eigenvalues)
        penalized = penalized[:, ::-1][:, :count]
        # Rounding mixes the trend into weak directions.
        penalized = penalized - frame @ (frame.T @ penalized)
        coordinates = self._detrended @ penalized
        missed = self._detrended - penalized @ coordinates
        spectrum = self._spectrum(inverse_eigenvalues[::-1][:count], coordinates, missed @ missed)
        spectrum.directions = np.hstack([frame, penalized])
        return spectrum

    @property
    def unresolved(self) -> int:
        return len(self.sites.y) - self.df_range[1]

    @property
    def df_range(self) -> tuple[int, int]:
        return self.spectrum.df_range

    @property
    def lam_range(self) -> tuple[float, float]:
        (low, high), least = self.spectrum.lam_range, self.least_lam
        return max(low, least), max(high, 10 * least)

    @property
    def first_grid(self) -> tuple[float, float, float]:
        return self.spectrum.first_grid

    @property
    def noise_unit(self) -> float:
        return self.sites.rows.noise_unit

    def lam_near(self, df: float) -> None:
        return None

    def df(self, lam: float) -> float:
        return self.spectrum.df(lam)

    @property
    def reml_dof(self) -> int:
        return self.spectrum.reml_dof

    def bounded(self, lam: float) -> float:
        return self.spectrum.bounded(lam)

    def likelihood_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        return self.spectrum.likelihood_terms(self._resolved(lams))

    def _resolved(self, lams: Floats) -> Floats:
        return np.maximum(lams, self.least_lam * (self.unresolved > 0))

    def needs_no_curve(self) -> bool:
        rows, spectrum = self.sites.rows, self.spectrum
        rss = spectrum.residual_terms(np.array([spectrum.bounded(math.inf)]))[0][0]
        far = self.sites.offset
        rounding = 1e-15 * (10 + len(self.sites.y) ** 0.5 + abs(rows.y_centre) / rows.y_scale + far)
        return bool(rss <= rounding**2 * rows.total_weight)

    def scores(self, criterion: str, blocks: int, lams: Floats) -> Floats:
        """Scores in the scaled units of y²."""
        spectrum, sites = self.spectrum, self.sites
        total_weight = sites.rows.total_weight
        lams = self._resolved(lams)
        if criterion != "loocv":
            return (spectrum.reml if criterion == "reml" else spectrum.gcv)(lams, total_weight)
        spectrum, total = self.with_directions, np.zeros(len(lams))
        roots = np.sqrt(sites.row_weights)
        y = sites.row_y - (sites.y - self._detrended / sites.roots)[sites.index]
        for part in batches(len(roots), self.df_range[1]):
            at = sites.index[part]
            curves = spectrum.directions[at] * (roots[part] / sites.roots[at])[:, None]
            total += spectrum.left_out_ss(curves, roots[part] * y[part], lams)
        return total / total_weight

    def score(self, criterion: str, lam: float) -> float:
        return float(self.scores(criterion, 0, np.array([self.bounded(lam)]))[0])

    def coefficients(self, lam: float) -> tuple[Floats, Floats]:
        """δ for the radial functions, and a for the trend."""
        frame, to_trend = self._trend_qr
        target = self.sites.roots * self.sites.y
        delta = self._by_cholesky(lam) if _has_lapack() else None
        if delta is None:
            spectrum, null_dimension = self.with_directions, frame.shape[1]
            shares = spectrum.coordinates[null_dimension:] / (spectrum.inverse_eigenvalues + lam)
            delta = spectrum.directions[:, null_dimension:] @ shares
        delta -= frame.dot(delta.dot(frame))
        return self.sites.roots * delta, to_trend.dot(target.dot(frame) - delta.dot(self._on_frame))

    def posterior(self, lam: float) -> tuple["SurfaceMean", "SurfacePosterior"]:
        return SurfaceMean(self, *self.coefficients(lam)), SurfacePosterior(self, lam)

    def on_directions(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """At new points: the trend's columns, the radial functions, and each penalized direction
        of the prior, scaled to unit prior variance."""
        (_, to_trend), spectrum = self._trend_qr, self.with_directions
        radial = self.radial.matrix(points, self.sites.points) * self.sites.roots
        trend = self.trend(points) @ to_trend
        penalized = spectrum.directions[:, spectrum.null_dimension :]
        return (
            trend,
            radial,
            (radial - trend @ self._on_frame.T) @ penalized / spectrum.inverse_eigenvalues**0.5,
        )

    def _count_resolved(self, inverse_eigenvalues: Floats) -> int:
        sites, null_dimension = self._trend_qr[0].shape
        return min(int((inverse_eigenvalues > self.rounding).sum()), sites - null_dimension)

    def _spectrum(
        self, inverse_eigenvalues: Floats, coordinates: Floats, missed: float
    ) -> SurfaceSpectrum:
        sites, null_dimension = self._trend_qr[0].shape
        unexplained = float(
            self.sites.scatter + missed * (null_dimension + len(inverse_eigenvalues) < sites)
        )
        return SurfaceSpectrum(
            len(self.sites.index), null_dimension, inverse_eigenvalues, coordinates, unexplained
        )

    @cached_property
    def _detrended(self) -> Floats:
        """The weighted y at the sites, less its least-squares trend."""
        frame, target = self._trend_qr[0], self.sites.roots * self.sites.y
        return np.asarray(target - frame.dot(target.dot(frame)))

    @cached_property
    def _trend_qr(self) -> tuple[Floats, Floats]:
        """Q and R⁻¹ for the weighted trend."""
        trend = self.trend(self.sites.points) * self.sites.roots[:, None]
        if not _has_lapack():
            frame, triangle = np.linalg.qr(trend)
            return frame, invert_upper(triangle)
        from scipy.linalg import lapack

        reflectors, scales, _, _ = lapack.dgeqrf(trend)
        triangle = np.triu(reflectors[: len(scales)])
        return lapack.dorgqr(reflectors, scales)[0], invert_upper(triangle)

    @cached_property
    def _on_frame(self) -> Floats:
        """KQ."""
        self._projected()
        return np.asarray(vars(self)["_on_frame"])

    def _projected(self, on_trend: float = 0.0) -> Floats:
        """The lower triangle of (I - QQᵀ)K(I - QQᵀ) + on_trend·QQᵀ, in a new array for LAPACK."""
        frame, roots = self._trend_qr[0], self.sites.roots
        matrix = self.radial.matrix(self.sites.points, self.sites.points, upper=True).T
        if not self.sites.is_unweighted:
            matrix *= roots
            matrix *= roots[:, None]
        if not _has_lapack():
            matrix = np.tril(matrix) + np.tril(matrix, -1).T
            vars(self)["_on_frame"] = on_frame = matrix @ frame
            half = on_frame - frame @ (frame.T @ on_frame + on_trend * np.eye(frame.shape[1])) / 2
            return np.asarray(matrix - frame @ half.T - half @ frame.T)
        from scipy.linalg import blas

        products = [blas.dsymv(1.0, matrix, frame[:, j], lower=1) for j in range(frame.shape[1])]
        vars(self)["_on_frame"] = on_frame = np.array(products).T
        within = frame.T.dot(on_frame)
        within.ravel()[:: len(within) + 1] += on_trend
        half = blas.dgemm(-0.5, frame, within, 1.0, on_frame)
        return np.asarray(blas.dsyr2k(-1.0, frame, half, 1.0, matrix, lower=True, overwrite_c=True))

    def _by_cholesky(self, lam: float) -> Floats | None:
        """δ at a tenth of the cost of the directions, or None if λ is too near 0 for that."""
        from scipy.linalg import blas, lapack

        if lam == math.inf:
            return np.zeros(len(self._detrended))
        matrix = self._projected(on_trend=1.0)  # so that λ = 0 is not singular
        matrix.T.ravel()[:: len(matrix) + 1] += lam
        factor, failed = lapack.dpotrf(matrix, lower=True, clean=False, overwrite_a=True)
        if failed or (lam < self.least_lam and lapack.dpocon(factor, 1, "L")[0] < self.least_lam):
            return None
        forward = blas.dtrsv(factor, self._detrended, lower=True)
        return np.asarray(blas.dtrsv(factor, forward, lower=True, trans=1))


@dataclass(frozen=True, eq=False)
class SurfaceMean:
    """The surface that has these coefficients of the radial functions and of the trend."""

    problem: SurfaceProblem
    radial: Floats
    trend: Floats

    def __call__(self, x: list[Floats], derivative: int = 0) -> Floats:
        problem, sites = self.problem, self.problem.sites
        points = sites.scaled(np.array(x).T)
        values = problem.trend(points) @ self.trend
        for part in batches(len(points), len(sites.points)):
            values[part] += problem.radial.matrix(points[part], sites.points) @ self.radial
        return sites.rows.y_centre + sites.rows.y_scale * values


@dataclass(frozen=True, eq=False)
class SurfacePosterior:
    """The `Posterior` at the solver's λ. Between the sites the prior adds variance of its own."""

    problem: SurfaceProblem
    lam: float

    def variance(self, points: list[Floats], derivative: int = 0) -> Floats:
        problem, scaled = self.problem, self.problem.sites.scaled(np.column_stack(points))
        variance = np.empty(len(scaled))
        for part in batches(len(scaled), len(problem.sites.y) // 16 + 1):
            seen, trend, overlap, penalized = self._parts(scaled[part])
            between = problem.radial.at_zero + (overlap * trend).sum(1) - (penalized**2).sum(1)
            between[between < problem.rounding] = 0
            variance[part] = (seen**2).sum(axis=1) + between / self._bounded_lam
        return variance / problem.sites.rows.weight_unit

    def factor(self, points: list[Floats], derivative: int = 0) -> Floats:
        problem, scaled = self.problem, self.problem.sites.scaled(np.column_stack(points))
        seen, trend, overlap, penalized = self._parts(scaled)
        between = (
            problem.radial.matrix(scaled, scaled) + overlap @ trend.T - penalized @ penalized.T
        )
        sizes, vectors = np.linalg.eigh((between + between.T) / 2)
        resolved = sizes > problem.rounding
        unseen = vectors[:, resolved] * np.sqrt(sizes[resolved] / self._bounded_lam)
        return np.hstack([seen, unseen]) / math.sqrt(problem.sites.rows.weight_unit)

    @property
    def _bounded_lam(self) -> float:
        return self.problem.with_directions.bounded(self.lam)

    def _parts(self, scaled: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        problem = self.problem
        trend, radial, penalized = problem.on_directions(scaled)
        shrunk = penalized / np.sqrt(
            problem.with_directions.inverse_eigenvalues + self._bounded_lam
        )
        overlap = (trend @ problem._on_frame.T - 2 * radial) @ problem._trend_qr[0]
        return np.hstack([trend, shrunk]), trend, overlap, penalized
