"""The band of ``noise="ar1"``, where nothing is tested: the posterior over λ, ρ and σ."""

import math
from dataclasses import replace

import numpy as np

from splinelib.inference.auto import Findings
from splinelib.inference.mixture import representatives
from splinelib.inference.scan import explanations, scan_lam, scan_rho, scan_shares
from splinelib.inference.subject import Account, Subject, account_of, root_mean_square


def modelled(subject: Subject, time: str, by_rank: bool = False) -> Findings | None:
    """None if there is no noise: even the smoothest fit matches y."""
    along, rows = subject.ordering(time), len(subject.residuals)
    scanned = (subject.stand_in or subject.refit)(subject.weights, along)
    if subject.is_exact and not scan_lam(scanned).has_noise(subject.rounding / subject.unit):
        return None
    scans = scan_rho(scanned, by_rank, along.series.distinct)
    shares, tied = scan_shares(scans), scanned.contrasts - scans[0].refit.contrasts
    totals = np.array([share.sum() for share in shares])
    if subject.stand_in is None:
        account = account_of(subject, scans)
    else:  # The fit's own model is refitted at a few of the values of ρ that were found likely.
        own, found = subject.refit(subject.weights, along), []
        for j, share in representatives(totals, min(max(2500 // rows, 1), 5)):
            scan = scan_lam(own.with_rho(scans[j].rho, scans[j].by_rank))
            found += [replace(e, share=e.share * share) for e in explanations([scan], 4)]
        account = Account(found, root_mean_square(found), scans[0].refit.contrasts)
    if tied:  # The variance of a row is that of its tie's mean, plus its own about that mean.
        between = sum(p @ scan.variances for p, scan in zip(shares, scans, strict=True))
        variance = between / totals.sum() * (1 - tied / rows) + scanned.tied_ss / rows
        account = replace(account, noise=scanned.unit * math.sqrt(variance))
    return Findings(math.inf, account=account)
