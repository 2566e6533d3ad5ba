"""The rule of `basis_size`, for the terms of an additive model whose knots were not given."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from splinelib.arrays import Floats
from splinelib.bases.piecewise import locate, wrap
from splinelib.selection.basis_size import IsNoise, finer_breaks, is_limiting
from splinelib.terms.building import Builder, Request, each_column, fits_limits
from splinelib.terms.specs import TermSpec

SMOOTH_CAP = 500
TENSOR_KNOTS = (8, 16)
_BITS = 6
_MANY_ROWS, _CHEAP_SIZE = 250_000, 400


def first_requests(specs: Sequence[TermSpec], builder: Builder) -> list[Request]:
    """On many rows a second fit costs more than spare knots do, so tensor products start larger."""
    if len(builder.weights) >= _MANY_ROWS and any(map(_may_grow, specs)):
        larger = [replace(s, knots=TENSOR_KNOTS[0]) if _may_grow(s) else s for s in specs]
        requests = [replace(builder.request(a), spec=b) for a, b in zip(larger, specs, strict=True)]
        if sum(request.size for request in requests) <= _CHEAP_SIZE:
            return requests
    return [builder.request(spec) for spec in specs]


def _may_grow(spec: TermSpec) -> bool:
    return spec.kind == "tensor" and all(v is None for v in (spec.knots, spec.lam, spec.df))


def refined(
    requests: Sequence[Request],
    builder: Builder,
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
        columns = _columns(request, builder)
        if not _is_limiting(request, builder, columns, scores, df, is_noise):
            continue
        breaks, capped = _finer(request, builder, columns)
        trial = [*result[:b], replace(request, breaks=breaks), *result[b + 1 :]]
        if trial[b].size > request.size and fits_limits(trial):
            result, grew = trial, True
        elif capped or trial[b].size > request.size:
            at_cap.append(b)
    return result if grew else None, at_cap


def _columns(request: Request, builder: Builder) -> list[Floats]:
    spec = request.spec
    periods = each_column(spec, spec.period, "period")
    columns = (builder.x[builder.place[name]] for name in spec.columns)
    return [
        x if period is None else wrap(x, breaks[0], breaks[-1])
        for x, period, breaks in zip(columns, periods, request.breaks, strict=True)
    ]


def _is_limiting(
    request: Request,
    builder: Builder,
    columns: list[Floats],
    scores: Floats,
    df: float,
    is_noise: IsNoise | None,
) -> bool:
    x = columns[0] if len(columns) == 1 else _z_order(*columns)
    if request.codes is not None:  # The groups are laid end to end.
        groups = request.codes.searchsorted(builder.x[builder.place[request.spec.group]])
        x = groups + (x - x.min()) / (2 * np.ptp(x))
    return is_limiting(
        x, np.empty(request.size + 1), scores, df, is_noise if len(columns) == 1 else None
    )


def _z_order(u: Floats, v: Floats) -> Floats:
    """A place for each point on a path through the plane, whose every stretch is a compact cell."""
    cells = np.arange(1 << _BITS)
    spread = sum(((cells >> bit) & 1) << (2 * bit) for bit in range(_BITS))
    places = []
    for x in u, v:
        sample = np.sort(x[:: len(x) // 4096 + 1])
        places.append(np.asarray(spread)[locate(sample[cells[1:] * len(sample) >> _BITS], x)])
    return np.asarray(2.0 * places[0] + places[1])


def _finer(
    request: Request, builder: Builder, columns: list[Floats]
) -> tuple[tuple[Floats, ...], bool]:
    """The next knots to try, and whether the present ones are at their cap."""
    count = max(len(breaks) for breaks in request.breaks) - 2
    if request.spec.kind == "smooth":
        finer = finer_breaks(columns[0], request.breaks[0], SMOOTH_CAP)
        return request.breaks if finer is None else (finer,), count >= SMOOTH_CAP
    if count >= TENSOR_KNOTS[-1]:
        return request.breaks, True
    wanted = next(knots for knots in TENSOR_KNOTS if knots > count)
    return builder.request(replace(request.spec, knots=wanted)).breaks, False
