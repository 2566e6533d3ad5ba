"""A smooth hazard from right-censored times, fitted as a Poisson model of the follow-up.

Chapter 13, Proposition 13.1.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from splinelib import progress
from splinelib.arrays import Floats, Indices
from splinelib.bases.bsplines import BSplines
from splinelib.bases.knots import read_knots, with_boundary
from splinelib.bases.penalties import Penalty, differentiate
from splinelib.families.links import LOG
from splinelib.families.poisson import Poisson
from splinelib.fitting.likelihood_curve import Nodes, SolvedCurve, curve_design, solve_curve
from splinelib.inputs.options import Smoothness, check_choice, check_smoothness
from splinelib.inputs.survival import check_survival
from splinelib.results.hazard import HazardFit
from splinelib.selection.basis_size import grow, is_limiting, knots_of
from splinelib.solvers.follow_up import FollowUp
from splinelib.solvers.irls import NoMaximumError
from splinelib.solvers.posterior import BasisPosterior
from splinelib.solvers.quadrature import FINE_CELLS, graded, graded_cells
from splinelib.terms.layout import MAX_ITERATED_KNOTS, Layout, lay_out
from splinelib.terms.margins import GROWTH

DEFAULT_KNOTS = 20

_CELLS_TO_CHOOSE = 4
_A_LONG_GAP = 32
"""A piece this many times as long as its neighbour gets knots of its own."""

_TIMES_A_PIECE = 4
_REFITS_FOR_BENDS = 3


@progress.reported
def hazard_spline(
    times: ArrayLike,
    events: ArrayLike,
    knots: ArrayLike | None = None,
    *,
    entry: ArrayLike | None = None,
    shape: str | None = None,
    weights: ArrayLike | None = None,
    lam: float | None = None,
    df: float | None = None,
    noise: str = "auto",
    missing: str = "raise",
) -> HazardFit:
    """A smooth hazard h(t) from right-censored times: a cubic P-spline for its logarithm.

    It minimizes -2 log likelihood + λ·(difference penalty). Censoring and entry must be unrelated
    to risk. The differences are scaled to the spacing of the knots, so the curve bends most freely
    where events crowd. As λ grows the log hazard tends to a line, and it goes on as a line after
    the last time. If λ is chosen from the data, the bands allow for the uncertainty in it, and so
    are too wide (over 99%) if the log hazard really is a line. Long after the last event,
    the top of the band may be infinite.

    If there are two or more events to each distinct time, the times are read as rounded up: an
    event at month 3 fell between months 2 and 3. Events at time 0 show that they were rounded down
    or to the nearest instead, and their rate decides which. Midpoints, such as ½, 1½, 2½, are known
    in the same way. A heap of censored times, as at the end of a study, is exact. The summary says
    if times were read as rounded.

    Parameters
    ----------
    times : array_like, shape (n,)
        When each subject's follow-up ended, counted from time 0: numbers or durations.
    events : array_like, shape (n,)
        1 or True if follow-up ended in the event; 0 or False if it was censored.
    knots : int or array_like, optional
        The positions of the interior knots, or a count. That many go at quantiles of the event
        times, closer together toward both ends; or fewer, so that each piece holds four distinct
        times of events, unless those are rounded. A few more go near time 0 and into long gaps. By
        default the count starts at 20 and, unless `lam` or `df` is given, grows until it does not
        limit the fit, up to 300.
    entry : array_like, shape (n,), optional
        For delayed entry (left truncation): the exact time, on the clock of `times`, after which
        each subject was followed. With age as the clock, these are the ages at entry.
    shape : {"increasing", "decreasing", "convex", "concave"}, optional
        The shape of the log hazard, as for :func:`penalized_spline`.
    weights : array_like, shape (n,), optional
        How many subjects each row stands for.
    lam, df, missing
        As for :func:`smoothing_spline`. By default Laplace's approximation to REML chooses λ,
        but events at fewer than four exact times give a line.
    noise : {"auto", "classical"}
        Both give the likelihood's own band, since one time to a subject can show no extra variance.

    Returns
    -------
    HazardFit

    Examples
    --------
    >>> import splinelib as sl
    >>> trial = sl.datasets.survival()
    >>> hazard = sl.hazard_spline(trial["time_days"], trial["died"])
    >>> print(f"{hazard(100):.4f} a day; {hazard.survival(100):.0%} survive 100 days")
    0.0079 a day; 42% survive 100 days
    """
    smoothness = check_smoothness(lam, df, "reml", 10)
    check_choice(noise, "noise for a hazard", ("auto", "classical"))
    data, start = check_survival(times, events, entry, weights, missing)
    x, died, given = data.counted()
    _check_events(x, died)
    entered = None if start is None else start[data.weights > 0]
    follow_up = FollowUp(x, died, np.ones(len(x)) if given is None else given, entered)
    span = np.array([follow_up.start, follow_up.end])
    layout = lay_out(span, data.axis, 0, 3, "difference", shape=shape)
    wanted = DEFAULT_KNOTS if knots is None else read_knots(knots, data.axis)
    if not isinstance(wanted, int):
        breaks = with_boundary(wanted, follow_up.start, follow_up.end, data.axis)
    else:
        if knots is None and smoothness.df is not None:
            wanted = int(min(max(wanted, 2 * smoothness.df), MAX_ITERATED_KNOTS))
        breaks = _breaks_among(follow_up, wanted)
    layout, at_cap = layout.on(breaks), False
    is_bare = follow_up.intervals is None and len(follow_up.distinct) < _TIMES_A_PIECE
    if smoothness.criterion and is_bare:  # Any bend would become a spike at one of these times.
        line = _solve(follow_up, layout, replace(smoothness, lam=np.inf, criterion=None))
        curve = replace(line, criterion=smoothness.criterion)
    elif knots is None and smoothness.criterion:
        curve, at_cap = _grown(follow_up, layout, smoothness)
    else:
        curve = _solve(follow_up, layout, smoothness)
    solved = curve.fields(len(x))
    if smoothness.criterion:  # Few events often choose a line, whose own band is too narrow.
        root = np.hstack([curve.root, curve.further_root(np.inf)])
        solved["_posterior"] = BasisPosterior(curve.layout.basis, root)
    return HazardFit(
        _title=f"hazard {layout.title}",
        _data=data,
        **solved,
        _entry=start,
        _intervals=0 if follow_up.intervals is None else len(follow_up.intervals.events),
        _at_cap=at_cap,
        noise=noise,
    )


def _check_events(times: Floats, died: Floats) -> None:
    if not died.any():
        raise ValueError(
            "events has no event in the rows that count, so the fit cannot converge: the log "
            "hazard falls without limit. Check that 1 marks an event and 0 a censored time."
        )
    if not died @ (times < times.max()) or not died @ times:
        raise ValueError(
            "times has all its events at one distinct time, at an end of follow-up, so the fit "
            "cannot converge: the hazard piles up there. It takes events at two distinct times."
        )


def _solve(follow_up: FollowUp, layout: Layout, smoothness: Smoothness) -> SolvedCurve:
    """λ is sought on a coarse rule for the time at risk, and the fit is made on a fine one."""
    layout.check_iterable()
    basis = layout.basis
    layout = replace(layout, given_penalty=_local_penalty(basis))
    at_events = curve_design(basis, follow_up.event_times, np.eye(basis.count))
    totals = at_events.transpose_times(follow_up.events)
    for _ in range(_REFITS_FOR_BENDS):
        rough, fine = (
            Nodes.of_exposure(*follow_up.rule(graded_cells(basis.breaks, cells)), totals)
            for cells in (_CELLS_TO_CHOOSE, FINE_CELLS)
        )
        is_shorter = 2 * len(rough.x) < len(fine.x)
        try:
            curve = solve_curve(layout, Poisson(), fine, rough if is_shorter else None, smoothness)
        except NoMaximumError:
            raise NoMaximumError(
                "The fit does not converge: over a stretch of follow-up with no event, the log "
                "hazard falls without limit. Look for a time that is a code or a typing error, or "
                "give a larger lam or a smaller df."
            ) from None
        if follow_up.intervals is None or not follow_up.allow_for_bends(_hazard_of(curve)):
            break
    return curve


def _hazard_of(curve: SolvedCurve) -> Callable[[Floats], Floats]:
    spline = curve.layout.basis.curve(curve.frame.coefficients(curve.choice.mode.coefficients))
    return lambda times: LOG.mean(spline(times))


def _grown(follow_up: FollowUp, layout: Layout, smoothness: Smoothness) -> tuple[SolvedCurve, bool]:
    """Add knots while the martingale residuals show a pattern. Says if the cap was met first."""
    count = DEFAULT_KNOTS

    def refine(last: Layout, curve: SolvedCurve) -> tuple[Layout | None, bool]:
        nonlocal count
        breaks = last.breaks
        cells = follow_up.residuals(graded_cells(breaks, FINE_CELLS), _hazard_of(curve))
        # A basis that is half spent is grown for want of rows to test. A cell stands for many.
        df = min(float(curve.choice.mode.solution.edf.sum()), len(breaks) / 2)
        if not is_limiting(cells[0], breaks, cells[1], df):
            return None, False
        if count >= MAX_ITERATED_KNOTS:
            return None, True
        count = min(GROWTH * count, MAX_ITERATED_KNOTS)
        finer = _breaks_among(follow_up, count)
        if len(finer) <= len(breaks) or len(breaks) > 2 * len(follow_up.distinct):
            return None, False
        return last.on(finer), False

    return grow(layout, lambda finer: _solve(follow_up, finer, smoothness), refine, knots_of)


def _breaks_among(follow_up: FollowUp, count: int) -> Floats:
    """Knots at quantiles of the event times, with the ends of follow-up."""
    # Chebyshev's levels crowd toward both ends, where the log hazard bends most.
    levels = np.sin(np.arange(1, count + 1) * np.pi / (2 * count + 2)) ** 2
    if (found := follow_up.intervals) is None:
        knots = _exact_knots(follow_up.distinct, follow_up.ties, levels)
    else:  # Events are spread over their intervals, so that the curve may bend within a full one.
        totals = np.append(0, found.events.cumsum()).repeat(2)[1:-1]
        knots = np.interp(levels * totals[-1], totals, np.ravel([found.starts, found.ends], "F"))
    breaks = np.concatenate([[follow_up.start], knots, [follow_up.end]])
    breaks = graded(breaks, _A_LONG_GAP)
    if count <= MAX_ITERATED_KNOTS < len(breaks) - 2:  # The extra knots must not pass the limit.
        return breaks[np.linspace(0, len(breaks) - 1, MAX_ITERATED_KNOTS + 2).round().astype(int)]
    return breaks


def _exact_knots(distinct: Floats, ties: Indices, levels: Floats) -> Floats:
    """The quantiles, thinned so that no piece can spike at one tied time."""
    ranks = ties.cumsum().searchsorted(levels * ties.sum())
    # A hazard that starts like a power of t bends as much in each fourfold stretch of events.
    early = ranks[:1] // 4 ** np.arange(10, 0, -1)[:, None]
    chosen = [-1]
    for rank in np.append(early[early >= _TIMES_A_PIECE], ranks).tolist():
        rank = max(rank, chosen[-1] + _TIMES_A_PIECE)
        if rank < len(distinct) - _TIMES_A_PIECE:
            chosen.append(rank)
    return np.asarray(distinct[chosen[1:]])


def _local_penalty(basis: BSplines) -> Penalty:
    """Each change of slope, times the spacing there. On even knots these are second differences.

    Where events crowd, the log hazard may then bend sharply, as Weibull's does near time 0.
    """
    centres = np.convolve(basis.t[1:-1], np.ones(3) / 3, "valid") / basis.unit
    spacings = (centres[2:] - centres[:-2]) / 2
    return Penalty(np.diff(differentiate(basis, 1), axis=0) * spacings[:, None])
