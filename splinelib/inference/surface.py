"""A surface as a `WorkingFit`. A map has no order, so only a changing variance is looked for."""

from collections.abc import Callable
from dataclasses import replace
from operator import itemgetter

import numpy as np

from splinelib.arrays import Floats
from splinelib.inference.refits import ProblemRefit
from splinelib.inference.scan import Refit
from splinelib.inference.working_fit import Ordering, WorkingFit, rounding
from splinelib.inputs.table import Table
from splinelib.solvers.surface.problem import SurfaceProblem

# Each λ of an average costs a factorization. With more rows than this, one λ stands for all.
_FEW_ROWS = 200


def working_surface(
    table: Table,
    problem: SurfaceProblem,
    problem_for: Callable[[Table], SurfaceProblem],
    residuals: Floats,
    df: float,
    leverage: Callable[[], Floats],
) -> WorkingFit:
    """`problem` is that of the fit to `table`, and `problem_for` sets it up for other weights."""
    rows, scaled = table.first.weights > 0, problem.sites.rows

    def refit(weights: Floats | None, along: Ordering | None) -> Refit:
        if weights is None:
            return ProblemRefit(problem)
        every = np.zeros(len(rows))
        every[rows] = weights
        columns = {name: replace(data, given_weights=every) for name, data in table.columns.items()}
        return ProblemRefit(problem_for(replace(table, columns=columns)))

    return WorkingFit(
        points=[x[rows] for x in table.x],
        residuals=residuals[rows],
        weights=table.first.counted()[2],
        df=df,
        leverage=lambda: leverage()[rows],
        covariates={data.x_label: itemgetter(j) for j, data in enumerate(table.columns.values())},
        times={},
        refit=refit,
        unit=scaled.y_scale,
        rounding=rounding(scaled.y_centre, scaled.y_scale),
        most_components=16 if len(scaled.x) <= _FEW_ROWS else 1,
    )
