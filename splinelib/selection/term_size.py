"""The rule of `basis_size`, for the terms of an additive model whose knots were not given."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.piecewise import locate
from splinelib.selection.basis_size import IsNoise, is_limiting
from splinelib.terms.building import fits_limits
from splinelib.terms.rows import Rows
from splinelib.terms.term import Request, Term

_BITS = 6
_MANY_ROWS, _CHEAP_SIZE = 250_000, 400


def first_requests(specs: Sequence[Term], rows: Rows) -> list[Request]:
    """On many rows a second fit costs more than spare knots do, so some terms start larger."""
    larger = [spec.on_many_rows() for spec in specs]
    if len(rows.weights) >= _MANY_ROWS and larger != list(specs):
        requests = [replace(a.request(rows), spec=b) for a, b in zip(larger, specs, strict=True)]
        if sum(request.size for request in requests) <= _CHEAP_SIZE:
            return requests
    return [spec.request(rows) for spec in specs]


def refined(
    requests: Sequence[Request],
    scores: Floats,
    dfs: dict[int, float],
    is_noise: IsNoise | None,
) -> tuple[list[Request] | None, list[int]]:
    """Requests with more knots where they limit the fit, or None; and those that met their cap.

    `dfs` has the df of each request that may grow.
    """
    result, at_cap, grew = list(requests), [], False
    for b, df in dfs.items():
        request = requests[b]
        if request.spec.knots is not None or not request.breaks:
            continue
        if not _is_limiting(request, scores, df, is_noise):
            continue
        breaks, capped = request.spec.finer_breaks(request)
        trial = [*result[:b], replace(request, breaks=breaks), *result[b + 1 :]]
        if trial[b].size > request.size and fits_limits(trial):
            result, grew = trial, True
        elif capped or trial[b].size > request.size:
            at_cap.append(b)
    return result if grew else None, at_cap


def _is_limiting(request: Request, scores: Floats, df: float, is_noise: IsNoise | None) -> bool:
    columns, scores = request.spec.misfit(request, scores)
    x = columns[0] if len(columns) == 1 else _z_order(*columns)
    if request.codes is not None:  # The groups are laid end to end.
        groups = request.codes.searchsorted(request.rows[request.spec.group])
        x = groups + (x - x.min()) / (2 * np.ptp(x))
    # The test needs only the number of breaks, which is about that of a curve of the same size.
    breaks = np.empty(request.size + 1)
    return is_limiting(x, breaks, scores, df, is_noise if len(columns) == 1 else None)


def _z_order(u: Floats, v: Floats) -> Floats:
    """Each point's place on Morton's Z-order curve through the plane.

    Points that are close on it are close in the plane, so the test for one x serves for two.
    """
    cells = np.arange(1 << _BITS)
    spread = sum(((cells >> bit) & 1) << (2 * bit) for bit in range(_BITS))
    places = []
    for x in u, v:
        sample = np.sort(x[:: len(x) // 4096 + 1])
        places.append(np.asarray(spread)[locate(sample[cells[1:] * len(sample) >> _BITS], x)])
    return np.asarray(2.0 * places[0] + places[1])
