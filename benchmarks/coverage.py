"""How often 95% bands hold the truth, and at what price in width, beside mgcv's defaults.

Run ``python -m benchmarks.coverage``; ``--record`` also rewrites the book's table. Needs R.
"""

import argparse
import subprocess
import tempfile
import zlib
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd

from benchmarks.coverage_designs import DESIGNS, POINTS, Design, Sample, additive
from splinelib.arrays import Floats

TABLE = Path(__file__).with_name("recorded") / "coverage.md"
HEAD = ["Data", "Samples", "Default", "Classical", "mgcv", "Width", "Score", "Lost"]
SHORT = 0.88


def our_band(design: Design, sample: Sample, noise: str) -> Floats:
    weights = {} if sample.weights is None else {"weights": sample.weights}
    fit = design.fit(sample.x, sample.y, noise=noise, **weights, **design.options)
    if design.kind == "slope":
        return np.array(fit.interval(sample.at, derivative=1))
    at = sample.at[:, None] if hasattr(fit, "terms") else sample.at
    return np.array(fit.interval(at, kind=design.kind))


def mgcv_bands(family: str, samples: list[Sample]) -> Floats:
    rows = pd.concat(
        pd.DataFrame({"sample": j, "x": s.x, "y": s.y, "w": 1 if s.weights is None else s.weights})
        for j, s in enumerate(samples)
    )
    points = pd.concat(pd.DataFrame({"sample": j, "x": s.at}) for j, s in enumerate(samples))
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, name)) for name in ("rows", "points", "bands")]
        rows.assign(family=family).to_csv(files[0], index=False)
        points.to_csv(files[1], index=False)
        subprocess.run(["Rscript", str(Path(__file__).with_suffix(".R")), *files], check=True)
        return np.asarray(pd.read_csv(files[2])).reshape(-1, POINTS, 2).transpose(0, 2, 1)


def misses(design: Design, samples: list[Sample], bands: Floats) -> Floats:
    """How far each band is from the truth at each point; 0 where it holds it."""
    truths = np.array([s.truth for s in samples])
    if design.kind == "slope":
        truths = np.array([(s.curve(s.at + 1e-6) - s.curve(s.at - 1e-6)) / 2e-6 for s in samples])
    return np.asarray(np.maximum(bands[:, 0] - truths, 0) + np.maximum(truths - bands[:, 1], 0))


def coverage(design: Design, samples: list[Sample], bands: Floats) -> float:
    held = misses(design, samples, bands) == 0
    return float(np.mean(held.all(axis=1) if design.kind == "simultaneous" else held))


def width(bands: Floats) -> float:
    return float(np.mean(bands[:, 1] - bands[:, 0]))


def interval_score(design: Design, samples: list[Sample], bands: Floats) -> float:
    """The width, plus 2/0.05 times the distance by which the band misses. Lower is better."""
    return width(bands) + 40 * float(misses(design, samples, bands).mean())


def lost_effects(samples: list[Sample]) -> str:
    """Of the samples with a classical p under 0.0001, how many have a default p over 0.05."""

    def p_value(sample: Sample, noise: str) -> float:
        return float(additive(sample.x, sample.y, noise=noise).terms[0].p_value)

    clear = [sample for sample in samples if p_value(sample, "classical") < 1e-4]
    return f"{sum(p_value(sample, 'auto') > 0.05 for sample in clear)} of {len(clear)}"


def measure(design: Design) -> tuple[list[str], float]:
    """One row of the table, and its score."""
    rng = np.random.default_rng(zlib.crc32(design.name.encode()))
    samples = [design.draw(rng) for _ in range(design.samples)]
    has_ar1 = not {"family", "quantile"} & set(design.options)
    noises = ("auto", "classical", "ar1")[: 2 + has_ar1]
    bands = [np.array([our_band(design, sample, noise) for sample in samples]) for noise in noises]
    ours, *named = (interval_score(design, samples, band) for band in bands)
    found, textbook = (coverage(design, samples, band) for band in bands[:2])
    theirs = ""
    if design.mgcv is not None:
        theirs = f"{coverage(design, samples, mgcv_bands(design.mgcv, samples)):.0%}"
    return [
        design.name,
        str(design.samples),
        f"**{found:.0%}**" if found < SHORT else f"{found:.0%}",
        f"{textbook:.0%}",
        theirs,
        f"{width(bands[0]) / width(bands[1]):.2f}×",
        f"{ours / min(named):.2f}",
        lost_effects(samples) if design.has_effect else "",
    ], ours / min(named)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--record", action="store_true", help="rewrite the book's table")
    choice.add_argument("--only", default="", help="only the rows whose names hold this text")
    options = parser.parse_args()
    lines = ["| " + " | ".join(row) + " |" for row in (HEAD, ["---"] * len(HEAD))]
    print(*lines, sep="\n")
    scores = []
    for design in DESIGNS:
        if options.only in design.name:
            row, score = measure(design)
            scores.append(score)
            lines.append("| " + " | ".join(row) + " |")
            print(lines[-1], flush=True)
    lines.append(f"| Geometric mean | | | | | | {geometric_mean(scores):.2f} | |")
    print(lines[-1])
    if options.record:
        TABLE.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
