"""Real data sets, read from the CSV files in ``tables/``."""

from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Table = dict[str, NDArray[Any]]


def motorcycle() -> Table:
    """Load the acceleration of a head in a simulated motorcycle crash, a test of helmets.

    Returns
    -------
    dict of arrays, each of shape (133,)
        ``time_ms``, milliseconds after impact, sorted and with ties; ``accel_g``, in g.

    Notes
    -----
    The whole of ``mcycle`` in the R package MASS (licence: GPL-2 or GPL-3), which takes it from
    Silverman (1985), *Journal of the Royal Statistical Society B* 47, 1-52. The package does not
    say who ran the experiment.

    Examples
    --------
    >>> print(motorcycle()["accel_g"].min())
    -134.0
    """
    return _read("motorcycle")


def wage() -> Table:
    """Load the wages of 3,000 men in the Mid-Atlantic region of the United States.

    Returns
    -------
    dict of arrays, each of shape (3000,)
        ``year``, 2003 to 2009; ``age_years``, whole years; ``education_level``, 1 (did not finish
        high school), 2 (high school), 3 (some college), 4 (college) or 5 (advanced degree);
        ``wage_kusd``, thousands of US dollars.

    Notes
    -----
    ``Wage`` in the R package ISLR (licence: GPL-2), assembled by Steve Miller of Inquidia
    Consulting from the March 2011 Supplement to the Current Population Survey. Seven columns are
    left out, and wages are rounded to six decimals. The package says only "raw wage": the unit is
    inferred from the size of the values.

    Examples
    --------
    >>> np.unique(wage()["age_years"]).size
    61
    """
    return _read("wage", year=int, education_level=int)


def temperature() -> Table:
    """Load the hourly air temperature at John F. Kennedy airport, New York, in 2013.

    Returns
    -------
    dict of arrays, each of shape (8706,)
        ``time_est``, ``datetime64[h]``, from 1 January to 30 December; ``temp_f``, in °F.

    Notes
    -----
    Times are Eastern Standard Time (UTC − 5) all year, so no hour is skipped or repeated. From
    10 March to 3 November, clocks in New York read one hour later. Nothing has been cleaned: 24
    hours have no row, and the reading at 21:00 on 8 May is 13.1 °F, between two of 57 °F.
    The source drops the minutes, so a reading can be nearly an hour later than its stamp.

    The rows for JFK of ``weather`` in the R package nycflights13 (licence: CC0), which takes the
    readings of the airport's automated station (ASOS) from the Iowa Environmental Mesonet. The
    other measurements and two other airports are left out.

    Examples
    --------
    >>> data = temperature()
    >>> days = (data["time_est"] - np.datetime64("2013-07-08")) / np.timedelta64(1, "D")
    >>> data["temp_f"][(0 <= days) & (days < 7)].size
    168
    """
    return _read("temperature", time_est="datetime64[h]")


def unemployment() -> Table:
    """Load the monthly number of unemployed people in the United States, 1967 to 2015.

    Returns
    -------
    dict of arrays, each of shape (574,)
        ``month``, ``datetime64[M]``; ``unemployed_thousands``; ``population_thousands``. The
        population is of all ages, so the ratio of the two is not the official unemployment rate.

    Notes
    -----
    ``economics`` in the R package ggplot2 (licence: MIT), which takes the series UNEMPLOY and POP
    from FRED, the database of the Federal Reserve Bank of St. Louis. The package does not say who
    collected them. Three other series are left out.

    Examples
    --------
    >>> data = unemployment()
    >>> print(data["month"][data["unemployed_thousands"].argmax()])
    2009-10
    """
    return _read("unemployment", month="datetime64[M]")


def yields() -> Table:
    """Load monthly United States interest rates at ten maturities, 1946 to 1991.

    Returns
    -------
    dict of arrays
        ``month``, ``datetime64[M]``, shape (531,); ``maturity_months``, 1 to 120, shape (10,);
        ``yield_pct``, per cent a year, shape (531, 10), with one yield curve in each row.

    Notes
    -----
    The whole of ``Irates`` in the R package Ecdat (licence: GPL-2 or later), which takes it from
    McCulloch and Kwon (1993), *U.S. term structure data, 1947-1991*, Ohio State University
    Working Paper 93-6. The months are added from the range given on the package's help page.
    The rates are continuously compounded zero-coupon yields. They were not observed, but derived
    from a cubic spline fitted to the prices of bonds.

    Examples
    --------
    >>> yields()["yield_pct"][-1, [0, -1]]
    array([5.677, 8.069])
    """
    rates = _read("yields", month="datetime64[M]")
    month = rates.pop("month")
    maturities = [name.removeprefix("yield_").removesuffix("m_pct") for name in rates]
    return {
        "month": month,
        "maturity_months": np.array(maturities, dtype=float),
        "yield_pct": np.column_stack(list(rates.values())),
    }


def survival() -> Table:
    """Load survival times from the Veterans' Administration trial of two lung cancer treatments.

    Returns
    -------
    dict of arrays, each of shape (137,)
        ``time_days``, to death or censoring; ``died``, False where the time is censored;
        ``test_treatment``, False for the standard treatment; ``karnofsky_score``, the patient's
        performance score, with 100 the best; ``age_years``.

    Notes
    -----
    ``veteran`` in the R package survival (licence: LGPL-2 or later), which takes it from
    Kalbfleisch and Prentice (1980), *The Statistical Analysis of Failure Time Data*, Wiley.
    Cell type, prior therapy and time since diagnosis are left out.

    Examples
    --------
    >>> print(survival()["died"].sum())
    128
    """
    table = _read("survival")
    return table | {flag: table[flag] == 1 for flag in ("died", "test_treatment")}


def heights() -> Table:
    """Load the height of the ground at 52 scattered points in a square 310 feet wide.

    Returns
    -------
    dict of arrays, each of shape (52,)
        ``x_ft`` and ``y_ft``, the position on the map; ``height_ft``.

    Notes
    -----
    The whole of ``topo`` in the R package MASS (licence: GPL-2 or GPL-3), which takes it from
    Davis (1973), *Statistics and Data Analysis in Geology*, Wiley. Positions are converted from
    units of 50 feet. The package does not say who made the survey.

    Examples
    --------
    >>> print(np.ptp(heights()["height_ft"]))
    270.0
    """
    return _read("heights")


def growth() -> Table:
    """Load the age, height and weight of 727 Dutch boys, each measured once.

    Returns
    -------
    dict of arrays, each of shape (727,)
        ``age_years``, decimal, 0 to 21, sorted; ``height_cm``; ``weight_kg``.

    Notes
    -----
    ``boys`` in the R package mice (licence: GPL-2 or later): a random tenth of the data behind the
    Dutch growth references of 1997, from Fredriks, van Buuren and others (2000), *Pediatric
    Research* 47, 316-323. Six columns are left out, as are 21 boys who lack a height or a weight.

    Examples
    --------
    >>> print(growth()["height_cm"].max())
    198.0
    """
    return _read("growth")


def pima() -> Table:
    """Load the results of a test for diabetes in 200 women of Pima heritage, in Arizona.

    Returns
    -------
    dict of arrays, each of shape (200,)
        ``age_years``, 21 or more; ``bmi``, in kg/m²; ``glucose``, the plasma concentration in an
        oral tolerance test; ``blood_pressure_mmhg``, diastolic; ``skinfold_mm``, at the triceps;
        ``pregnancies``; ``pedigree``, a score of diabetes in the family; ``diabetic``, a Boolean,
        by the criteria of the World Health Organization.

    Notes
    -----
    The whole of ``Pima.tr`` in the R package MASS (licence: GPL-2 or GPL-3): a random 200 of the
    532 complete records collected by the US National Institute of Diabetes and Digestive and Kidney
    Diseases, from Smith, Everhart, Dickson, Knowler and Johannes (1988). The package gives no unit
    for glucose.

    Examples
    --------
    >>> print(pima()["diabetic"].sum())
    68
    """
    table = _read("pima")
    return table | {"diabetic": table["diabetic"] == 1}


def chick_weight() -> Table:
    """Load the weights of 50 chicks on four diets, each weighed up to 12 times.

    Returns
    -------
    dict of arrays, each of shape (578,)
        ``chick``, a label from 1 to 50; ``diet``, a label from 1 to 4; ``time_days``, since birth:
        every second day to 20, and 21; ``weight_g``.

    Notes
    -----
    The whole of ``ChickWeight`` in R's package datasets (licence: GPL-2 or GPL-3), which takes it
    from Crowder and Hand (1990), *Analysis of Repeated Measures*. Five chicks' records stop early.

    Examples
    --------
    >>> np.bincount(chick_weight()["diet"])[1:]
    array([220, 120, 120, 118])
    """
    return _read("chick_weight", chick=int, diet=int)


def epilepsy() -> Table:
    """Load the seizures of 59 patients in a randomized trial, in four periods of two weeks.

    Returns
    -------
    dict of arrays, each of shape (236,)
        ``subject``, a label from 1 to 59; ``treatment``, "placebo" or "progabide"; ``age_years``;
        ``baseline_seizures``, in the eight weeks before treatment; ``period``, 1 to 4;
        ``seizures``, in that period.

    Notes
    -----
    ``epil`` in the R package MASS (licence: GPL-2 or GPL-3), which takes it from Thall and Vail
    (1990), *Biometrics* 46, 657-671. Three columns that follow from the others are left out.

    Examples
    --------
    >>> print(epilepsy()["seizures"].max())
    102
    """
    counts = dict.fromkeys(["subject", "baseline_seizures", "period", "seizures"], int)
    return _read("epilepsy", treatment=str, **counts)


def breast_cancer() -> Table:
    """Load the recurrence-free survival of 686 women with node-positive breast cancer.

    Returns
    -------
    dict of arrays, each of shape (686,)
        ``time_days``, to the first of recurrence, death and last follow-up; ``event``, False if
        she was then alive without recurrence; ``age_years``; ``positive_nodes``, a count of lymph
        nodes; the tumour's ``size_mm`` and ``grade``, 1 to 3; ``hormone_therapy``, a Boolean.

    Notes
    -----
    ``gbsg`` in the R package survival (licence: LGPL-2 or later), as used by Royston and Altman
    (2013). These are the complete records among the 720 of a trial by the German Breast Cancer
    Study Group, 1984-1989. Identifier, menopausal status and hormone receptors are left out.

    Examples
    --------
    >>> print(breast_cancer()["event"].sum())
    299
    """
    table = _read("breast_cancer", positive_nodes=int, grade=int)
    return table | {name: table[name] == 1 for name in ("event", "hormone_therapy")}


def ozone() -> Table:
    """Load the ozone and the weather in New York on each day from May to September 1973.

    Returns
    -------
    dict of arrays, each of shape (153,)
        ``date``, ``datetime64[D]``; ``ozone_ppb``, the mean from 13:00 to 15:00 at Roosevelt
        Island, in parts per billion; ``solar_ly``, the radiation of 4,000 to 7,700 ångströms from
        08:00 to 12:00 in Central Park, in langleys; ``wind_mph``, the mean of the speeds at 07:00
        and 10:00, and ``temp_f``, the day's maximum in °F, both at La Guardia airport.

    Notes
    -----
    Missing readings are NaN: 37 of ozone, of which 21 are in June, and 7 of radiation. That leaves
    111 complete days.

    The whole of ``airquality`` in R's package datasets (licence: GPL-2 or GPL-3), with its month
    and day joined into a date. The ozone was obtained from the New York State Department of
    Conservation, and the weather from the National Weather Service. The package cites Chambers,
    Cleveland, Kleiner and Tukey (1983), *Graphical Methods for Data Analysis*.

    Examples
    --------
    >>> print(np.nanmax(ozone()["ozone_ppb"]))
    168.0
    """
    return _read("ozone", date="datetime64[D]")


def _read(name: str, **dtypes: DTypeLike) -> Table:
    """Read one table. Columns are floats, except those given in `dtypes`; a blank is NaN."""
    text = (files("splinelib.datasets") / "tables" / f"{name}.csv").read_text(encoding="utf-8")
    columns = np.loadtxt(text.splitlines(), dtype=str, delimiter=",", unpack=True)
    columns = np.where(columns == "", "nan", columns)
    return {str(column[0]): column[1:].astype(dtypes.get(column[0], float)) for column in columns}
