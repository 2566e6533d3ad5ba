"""The hidden tests of the problem sets, and the code that draws their data. Never handed out.

Each ``set_N.py`` has ``draw``, which makes the tables and their answers, and ``QUESTIONS``, which
lists the parts that earn marks. They find their answers by another route than the model solutions.
"""

import importlib
import json
from pathlib import Path
from types import ModuleType

import numpy as np

from .parts import Data, Names, award

KEY = "key.json"


def problem_set(number: int) -> ModuleType:
    return importlib.import_module(f".set_{number}", __name__)


def data(number: int, seed: int) -> Data:
    """The tables and answers of a set. A draw that leaves an answer in doubt is thrown away."""
    rng = np.random.default_rng([seed, number])
    for _ in range(1000):
        if (drawn := problem_set(number).draw(rng)) is not None:
            return drawn
    raise RuntimeError(f"Set {number} threw away 1,000 draws: its conditions are too strict.")


def mark(number: int, question: int, work: Names) -> int:
    """What a test cell calls. nbgrader takes the cell's value as its mark."""
    key = json.loads(Path(__file__).with_name(KEY).read_bytes())
    return award(problem_set(number).QUESTIONS[question], work, key)
