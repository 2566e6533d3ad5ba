"""The posterior of λ and ρ on a grid, by the restricted likelihood: step 3 of "The default band".

The prior is flat in ρ and in log σ. That of λ is in `selection.averaging`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference.mixture import Component, representatives
from splinelib.noise.ar1 import largest_z, span_in_gaps
from splinelib.selection.averaging import lam_prior
from splinelib.solvers.criteria import BATCH, profiled
from splinelib.solvers.posterior import Curve, Posterior

# A value whose deviance is this far above the least has e⁻⁸ of the best one's likelihood.
_NEGLIGIBLE = 16
_RHO_POINTS = 7
# A step in artanh ρ changes a standard error, through √((1 + ρ)/(1 - ρ)), by the same share.
_FINEST_RHO_STEP = 0.06


class Refit(Protocol):
    """A fit's own model under other weights. Its members mean what those of a `Problem` do."""

    @property
    def reml_dof(self) -> int:
        """The rows less the dimension of the null space."""

    @property
    def noise_unit(self) -> float:
        """The noise s.d. at weight 1, in the units of y, that a mean square of 1 stands for."""

    @property
    def lam_range(self) -> tuple[float, float] | None:
        """None if there is no λ to vary."""

    def likelihood_terms(self, lams: Floats) -> tuple[Floats, Floats]:
        """The penalized RSS, and the log determinants of the restricted likelihood."""

    def posterior(self, lam: float) -> tuple[Curve, Posterior]: ...


@runtime_checkable
class SerialRefit(Refit, Protocol):
    """A refit along some order of the rows, as for `SerialProblem`."""

    @property
    def tied_ss(self) -> float: ...

    def with_rho(self, rho: float, by_rank: bool) -> "SerialRefit": ...


@dataclass(frozen=True, eq=False)
class Scan:
    """A grid of λ at one ρ: -2 log likelihood, the estimate of σ² and the prior mass."""

    refit: Refit
    lams: Floats
    deviances: Floats
    variances: Floats
    priors: Floats
    rho: float = 0.0
    by_rank: bool = True

    @property
    def variance(self) -> float:
        """The estimate of σ² at the best λ."""
        return float(self.variances[self.deviances.argmin()])

    def has_noise(self, rounding: float) -> bool:
        """Whether the smoothest fit on the grid leaves more than this share of y's range."""
        return math.sqrt(self.variances[-1]) > rounding

    @property
    def least(self) -> float:
        return float(least_deviance(self.deviances))


def least_deviance(deviances: Floats) -> Floats:
    """The least along the last axis, by a parabola through the grid."""
    best = deviances.argmin(axis=-1, keepdims=True)
    is_inside = (best > 0) & (best < deviances.shape[-1] - 1)
    around = np.take_along_axis(deviances, best + is_inside * np.arange(-1, 2), axis=-1)
    left, middle, right = np.moveaxis(around, -1, 0)
    return np.asarray(middle - (right - left) ** 2 / (8 * (left - 2 * middle + right) + 1e-300))


def scan_lam(refit: Refit) -> Scan:
    """A grid over the whole range of λ, closed in on the values that matter."""
    count = refit.reml_dof

    def at(log_lams: Floats) -> Scan:
        penalized_rss, log_det = refit.likelihood_terms(lams := np.exp(log_lams))
        priors = np.ones(1)
        if len(lams) > 1:  # The df beyond the null space are -d(log_det)/d(log λ).
            dfs = np.maximum(-np.gradient(log_det, log_lams[1] - log_lams[0]), 0)
            widths = np.maximum(np.diff(log_det, 2), 0) / (log_lams[1] - log_lams[0])
            priors = lam_prior(dfs, np.pad(widths, 1, "edge"))
        deviances = profiled(penalized_rss, count) + log_det
        return Scan(refit, lams, deviances, penalized_rss / count, priors)

    if refit.lam_range is None:
        return at(np.zeros(1))
    low, high = map(math.log, refit.lam_range)
    grid = np.linspace(low, high, BATCH * math.ceil((high - low) / (2 * BATCH)))
    while True:
        scan = at(grid)
        first, last = _window(scan.deviances)
        if last - first >= BATCH // 2 or grid[1] - grid[0] < 1e-3:
            return scan
        grid = np.linspace(grid[first], grid[last], BATCH)


def scan_rho(refit: SerialRefit, by_rank: bool, gaps: Floats) -> list[Scan]:
    """Scans on a grid of ρ, up to the ρ whose correlation time is the whole span of the `gaps`."""
    done: dict[float, Scan] = {}
    grid = np.linspace(0, largest_z(span_in_gaps(gaps, by_rank)), _RHO_POINTS)
    while True:
        for z in grid.round(12).tolist():
            if z not in done:
                rho = math.tanh(z)
                done[z] = replace(scan_lam(refit.with_rho(rho, by_rank)), rho=rho, by_rank=by_rank)
        scans = [done[z] for z in grid.round(12).tolist()]
        (first, last), step = _window(np.array([scan.least for scan in scans])), grid[1] - grid[0]
        if last - first >= _RHO_POINTS or step < _FINEST_RHO_STEP:
            break
        grid = np.linspace(grid[first], grid[last], 2 * (last - first) + 1)
    edges = np.tanh(np.clip(np.append(grid - step / 2, grid[-1] + step / 2), 0, None))
    return [replace(s, priors=s.priors * w) for s, w in zip(scans, np.diff(edges), strict=True)]


def tie_ratio(refit: SerialRefit, rho: float, by_rank: bool) -> float:
    """The variance within ties over that of their means; at most 1, as for independent rows."""
    merged = refit.with_rho(rho, by_rank)
    tied = refit.reml_dof - merged.reml_dof
    if not tied:
        return 1.0
    return min(max(refit.tied_ss / tied / max(scan_lam(merged).variance, 1e-300), 1e-6), 1.0)


def scan_shares(scans: Sequence[Scan]) -> list[Floats]:
    """The posterior on each grid, up to one constant."""
    least = min(scan.deviances.min() for scan in scans)
    return [np.exp((least - scan.deviances) / 2) * scan.priors for scan in scans]


def components(scans: Sequence[Scan], count: int) -> list[Component]:
    """At most `count` components that stand for the posterior over all the grids."""
    places = [(scan, j) for scan in scans for j in range(len(scan.lams))]
    found = []
    for index, share in representatives(np.concatenate(scan_shares(scans)), count):
        scan, j = places[index]
        scale = scan.refit.noise_unit * math.sqrt(scan.variances[j])
        found.append(Component(share, *scan.refit.posterior(float(scan.lams[j])), scale))
    return found


def _window(deviances: Floats) -> tuple[int, int]:
    """The grid points just outside all those that matter."""
    matter = np.flatnonzero(deviances <= np.nanmin(deviances) + _NEGLIGIBLE)
    return max(int(matter[0]) - 1, 0), min(int(matter[-1]) + 1, len(deviances) - 1)
