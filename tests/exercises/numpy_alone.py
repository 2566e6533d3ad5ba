"""Try every exercise where, as in the page, only NumPy can be imported. Prints JSON."""

import json
import re
import sys
import traceback
from importlib import import_module

from tests.exercises.attempts import mistake_code, settings, solution_code
from tools.in_page.survey import OnlyNumPy

TRY_IT_ON = re.compile(r"[Tt]ry it on (.*?)[.?](?:\s|$)")


def try_exercise(number, setting):
    run_exercise = import_module("splinelib.exercises._page").run_exercise
    exercise = import_module("splinelib.exercises").find_exercise(number)

    def shown(code):
        reports = []
        run_exercise(number, code, setting.earlier_cells, lambda *report: reports.append(report))
        return reports

    suggested = re.findall(r"`(.+?)`", " ".join(TRY_IT_ON.findall(setting.task)))
    return {
        "stub": shown(setting.stub),
        "solution": shown("\n".join([*suggested, solution_code(exercise)])),
        "mistakes": {text: shown(mistake_code(exercise, text)) for text in exercise.mistakes},
    }


if __name__ == "__main__":
    exercises = settings()
    sys.meta_path.insert(0, OnlyNumPy)
    results = {}
    for number, setting in exercises.items():
        try:
            results[number] = try_exercise(number, setting)
        except ImportError:
            results[number] = {"failure": traceback.format_exc(limit=-3)}
    print(json.dumps(results))
