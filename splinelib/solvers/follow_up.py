"""Events, and time at risk as a quadrature rule: the two parts of a hazard's likelihood.

The log likelihood is Σ events·η(time) - ∫ at_risk(t)·exp η(t) dt. That is a Poisson likelihood,
whose exposures are the masses of the rule. Rounded times give one count and one exposure for each
interval, both mostly at its middle.

See chapter 13.
"""

from collections.abc import Callable

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.calculus import cell_integrals
from splinelib.bases.piecewise import locate
from splinelib.inputs import rounded_times
from splinelib.solvers.quadrature import gauss_rule, power_sums

_PLACES = np.array([[0.05], [0.5], [0.95]])


class FollowUp:
    """`distinct` holds each time of an event once, and `ties` how many rows have it."""

    def __init__(self, times: Floats, died: Floats, subjects: Floats, entry: Floats | None) -> None:
        self.start, self.end = 0.0 if entry is None else float(entry.min()), float(times.max())
        self._exits, self._subjects, self._entry = times, subjects, entry
        self._rules: dict[bytes, tuple[Floats, Floats]] = {}
        rows = np.flatnonzero(died > 0)
        self.event_times, self.events = times.take(rows), subjects.take(rows)
        self.distinct, self.ties = np.unique(self.event_times, return_counts=True)
        self.intervals, self._offsets = None, np.ones(1)
        if rounded_times.is_rounded(self.distinct, len(rows), float(self.events.sum())):
            if entry is None:  # Rows that are alike are counted, and then handled once.
                recorded = np.unique(times)
                kinds = locate(recorded[1:], times)
                kinds *= 2
                kinds += died > 0
                counts = np.bincount(kinds, subjects)
                kinds = np.flatnonzero(counts)
                times, died, subjects = (
                    recorded[kinds // 2],
                    (kinds % 2).astype(float),
                    counts[kinds].astype(float),
                )
                self._subjects = subjects
            self.intervals = found = rounded_times.intervals(times, died, subjects, entry)
            self._exits, self.end = found.exits, max(self.end, float(found.ends[-1]))
            # Less than one event's worth goes near the ends, to hold the curve there.
            outer = 0.5 / (1 + found.events)
            self._shares = np.array([outer, 1 - 2 * outer, outer])
            self.event_times = (found.starts + _PLACES * (found.ends - found.starts)).ravel()
            self.events = (self._shares * found.events).ravel()

    def residuals(self, edges: Floats, hazard: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
        """A time in each cell that is at risk, and the events there less those expected."""
        if (found := self.intervals) is not None:  # The parts of one interval are one count.
            edges = np.unique(np.concatenate([found.starts, found.ends, edges[[0, -1]]]))
        (nodes, masses), inner = self.rule(edges), edges[1:-1]
        expected = np.bincount(locate(inner, nodes), masses * hazard(nodes), len(edges) - 1)
        seen = np.bincount(locate(inner, self.event_times), self.events, len(edges) - 1)
        return edges[:-1][expected > 0], (seen - expected)[expected > 0].astype(float)

    def rule(self, edges: Floats) -> tuple[Floats, Floats]:
        """Nodes and masses for ∫ at_risk(t)·g(t) dt, if g is smooth between the `edges`."""
        if (found := self.intervals) is None:
            if (key := edges.tobytes()) not in self._rules:  # Each costs a pass over the rows.
                self._rules[key] = gauss_rule(edges, self._moments(edges))
            return self._rules[key]
        inside = found.ends.searchsorted(edges) < found.starts.searchsorted(edges)
        cells = np.union1d(edges[~inside], np.append(found.starts, found.ends))
        nodes, masses = (cells[:-1] + cells[1:]) / 2, self._moments(cells)[0]
        own = cells.searchsorted(found.starts)
        spread = (masses[own] * self._offsets * self._shares).ravel()
        masses[own] = 0
        nodes, masses = np.append(nodes, self.event_times), np.append(masses, spread)
        if len(nodes) > 2 * len(edges):
            return gauss_rule(edges, power_sums(edges, nodes, masses))
        return nodes[masses > 0], masses[masses > 0]

    def allow_for_bends(self, hazard: Callable[[Floats], Floats]) -> bool:
        """An interval shows the hazard's mean, not its middle value. Scale each exposure by their
        ratio under this hazard, and say whether that moved the counts by a standard error."""
        if (found := self.intervals) is None:
            return False
        areas = cell_integrals(lambda t, _: hazard(t), found.starts, found.ends, 4)
        taken = (self._shares * hazard(self.event_times).reshape(3, -1)).sum(axis=0)
        offsets = areas / (found.ends - found.starts) / taken
        if not found.events @ np.log(offsets / self._offsets) ** 2 > 1:
            return False
        self._offsets = offsets
        return True

    def _moments(self, edges: Floats) -> Floats:
        """Row k holds ∫ at_risk·uᵏ dt over each cell, where u runs from 0 to 1 across it."""
        moments = _moments_before(edges, self._exits, self._subjects)
        if self._entry is None:
            return moments
        net = moments - _moments_before(edges, self._entry, self._subjects)
        return np.where(net[0] > 1e-10 * moments[0], net, 0)


def _moments_before(edges: Floats, times: Floats, weights: Floats) -> Floats:
    sums = power_sums(edges, times, weights)
    outlast = np.append(sums[0, :0:-1].cumsum()[::-1], 0)
    # A subject who leaves at u adds ∫₀ᵘ vᵏ dv to a cell; one who outlasts it adds ∫₀¹.
    return np.asarray((sums[1:] + outlast) / np.arange(1, 5)[:, None] * np.diff(edges))
