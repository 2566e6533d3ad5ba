"""The band of ``noise="ar1"``, where nothing is tested: the posterior over λ, ρ and σ."""

import math
from dataclasses import replace

import numpy as np

from splinelib.inference.auto import Findings
from splinelib.inference.mixture import representatives
from splinelib.inference.scan import components, scan_lam, scan_rho, scan_shares
from splinelib.inference.working_fit import Mixture, WorkingFit, mixture_of, root_mean_square


def modelled(fit: WorkingFit, time: str, by_rank: bool = False) -> Findings | None:
    """None if there is no noise: even the smoothest fit matches y."""
    scanned, rows = fit.quick_refit(time), len(fit.residuals)
    if fit.is_exact and not scan_lam(scanned).has_noise(fit.rounding / fit.unit):
        return None
    scans = scan_rho(scanned, by_rank, fit.series[time].gaps)
    shares, tied = scan_shares(scans), scanned.reml_dof - scans[0].refit.reml_dof
    totals = np.array([share.sum() for share in shares])
    if fit.surrogate is None:
        mixture = mixture_of(fit, scans)
    else:  # The fit's own model is refitted at a few of the values of ρ that were found likely.
        own, found = fit.serial_refit(time), []
        for j, share in representatives(totals, min(max(2500 // rows, 1), 5)):
            scan = scan_lam(own.with_rho(scans[j].rho, scans[j].by_rank))
            found += [replace(c, share=c.share * share) for c in components([scan], 4)]
        mixture = Mixture(found, root_mean_square(found), scans[0].refit.reml_dof)
    if tied:  # The variance of a row is that of its tie's mean, plus its own about that mean.
        between = sum(p @ scan.variances for p, scan in zip(shares, scans, strict=True))
        variance = between / totals.sum() * (1 - tied / rows) + scanned.tied_ss / rows
        mixture = replace(mixture, noise=scanned.noise_unit * math.sqrt(variance))
    return Findings(math.inf, mixture=mixture)
