"""Turn recorded results into the tables and plots of the book's "Accuracy and speed" page."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from benchmarks import bands, calls, footprint, plots
from benchmarks.speed import Row, speed_up

FOLDER = Path(__file__).with_name("recorded")
RESULTS = FOLDER / "results.json"


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.1f}×"


def _bold(text: str, misses_goal: bool) -> str:
    return f"**{text}**" if misses_goal else text


def _ms(seconds: float) -> str:
    return f"{float(f'{1000 * seconds:.2g}'):,g}"


def _ratios(jobs: dict[str, list[Row]]) -> str:
    sizes = (100, 1000, 10**4, 10**5, 10**6)

    def cell(job: list[Row], n: int) -> str:
        # A dense method stops short of a power of ten; its last size goes in the next column.
        near = [row for row in job if n / 10 < row["n"] <= n]
        found = [(ratio, row["goal"], row["n"]) for row in near if (ratio := speed_up(row))]
        if not found:
            return ""
        ratio, goal, size = min(found)
        shown = _bold(times(ratio), ratio < goal)
        return shown if size == n else f"{shown} at {size:,}"

    lines = ([name, *(cell(job, n) for n in sizes)] for name, job in jobs.items())
    return _table(["Job", *(f"n = {n:,}" for n in sizes)], lines)


def _details(name: str, job: list[Row]) -> str:
    contenders = list(dict.fromkeys(c for row in job for c in [*row["results"], *row["failures"]]))

    def cell(row: Row, contender: str) -> str:
        if contender not in row["results"]:
            return "fails" if contender in row["failures"] else ""
        result = row["results"][contender]
        return f"{1000 * result['seconds']:,g} ms ({result['error']:.2g})"

    lines = ([f"{row['n']:,}", row["order"], *(cell(row, c) for c in contenders)] for row in job)
    table = _table(["n", "x", *contenders], lines)
    return f":::{{dropdown}} {name}\nError, in brackets: {job[0]['error_name']}.\n\n{table}:::\n\n"


def _calls(rows: dict[str, dict[str, list[float]]]) -> str:
    def line(name: str, sizes: dict[str, list[float]]) -> list[str]:
        (_, small), (n, large) = sizes.items()
        return [name, _ms(max(small)), f"{int(n):,}", *map(_ms, large)]

    head = ["Call", f"n = {calls.SMALL}", "Large n", *calls.KINDS]
    return _table(head, (line(*item) for item in rows.items()))


def _bands(models: dict[str, list[Row]]) -> str:
    def cell(row: Row) -> str:
        whole = sum(row["auto"]) / sum(row["classical"])
        alone = row["auto"][1] / row["classical"][1]
        shown = _bold(times(whole), whole > bands.GOALS[row["noise"]])
        return f"{_ms(sum(row['auto']))} ms: {shown} ({times(alone)})"

    lines = (
        [name, f"{n:,}", *(cell(row) for row in rows if row["n"] == n)]
        for name, rows in models.items()
        for n in sorted({row["n"] for row in rows})
    )
    return _table(["Fit", "n", *(noise.capitalize() for noise in bands.NOISES)], lines)


def _start_up(rows: dict[str, list[float]]) -> str:
    goals = footprint.FIRST_SECONDS, footprint.LATER_SECONDS
    lines = (
        [name, *(_bold(f"{s} s", s > goal) for s, goal in zip(row, goals, strict=True))]
        for name, row in rows.items()
    )
    return _table(["Fit", "First process ever", "Later processes"], lines)


def tables(results: dict[str, Any]) -> dict[str, str]:
    """The text of each file that the page includes."""
    accuracy, growth = results["accuracy"], results["growth"]
    worst = {
        quantity: max((errors[quantity], design) for design, errors in accuracy.items())
        for quantity in next(iter(accuracy.values()))
    }
    return {
        "machine.md": "; ".join(f"{k}: {v}" for k, v in results["machine"].items()) + ".\n",
        "accuracy.md": _table(
            ["Result", "Worst error", "On these x"],
            ([name, f"{error:.0e}", design] for name, (error, design) in worst.items()),
        ),
        "ratios.md": _ratios(results["speed"]),
        "details.md": "".join(_details(*item) for item in results["speed"].items()),
        "growth.md": _table(
            ["Fit", *(f"n = {int(n):,}" for n in next(iter(growth.values())))],
            (
                [name, *(f"{cost['ns']} ns, {cost['bytes']} B" for cost in sizes.values())]
                for name, sizes in growth.items()
            ),
        ),
        "start-up.md": _start_up(results["start_up"]),
        "calls.md": _calls(results["calls"]),
        "bands.md": _bands(results["bands"]),
    }


def read() -> dict[str, Any]:
    return dict(json.loads(RESULTS.read_text("utf-8")))


def merged(old: dict[str, Any], new: dict[str, Any], names: dict[str, list[str]]) -> dict[str, Any]:
    """Each table's rows in the order of `names`: the new ones, or else the old."""
    both = {table: old.get(table, {}) | new[table] for table in names}
    return {t: {name: both[t][name] for name in names[t] if name in both[t]} for t in names}


def write(results: dict[str, Any]) -> None:
    RESULTS.write_text(json.dumps(results, ensure_ascii=False, indent=1) + "\n", "utf-8")
    for name, text in tables(results).items():
        (FOLDER / name).write_text(text, "utf-8")
    plots.write(results, FOLDER)


if __name__ == "__main__":
    write(read())
