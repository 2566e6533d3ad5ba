"""Check single-valued arguments."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

CRITERIA = ("reml", "gcv", "loocv", "blocked")
NOISES = ("auto", "classical", "ar1")


def check_choice(value: object, name: str, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")
    return value


def check_number(value: object, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    """A number from `low` to `high` inclusive."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, float | int | numbers.Real):
        raise TypeError(f"{name} must be one number; got {value!r}.")
    number = float(value)
    if not low <= number <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}; got {value}.")
    return number


def check_count(value: object, name: str, low: int = 0, high: float = math.inf) -> int:
    """A whole number from `low` to `high` inclusive."""
    if type(value) is int and low <= value <= high:
        return value
    number = check_number(value, name, low, high)
    if not number.is_integer():
        raise ValueError(f"{name} must be a whole number; got {value}.")
    return int(number)


def check_fraction(value: object, name: str) -> float:
    """A number strictly between 0 and 1."""
    number = check_number(value, name)
    if not 0 < number < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, such as 0.95; got {value}.")
    return number


def check_size(size: int, limit: int, what: str, remedy: str) -> None:
    """Refuse a job that is too large for a dense method."""
    if size > limit:
        raise ValueError(f"The limit is {limit:,} {what}; this needs {size:,}. {remedy}")


@dataclass(frozen=True)
class Smoothness:
    """How λ is to be set: exactly one of `lam`, `df` and `criterion` is not None."""

    lam: float | None
    df: float | None
    criterion: str | None
    blocks: int


def check_smoothness(lam: object, df: object, criterion: object, blocks: object) -> Smoothness:
    criterion = check_choice(criterion, "criterion", CRITERIA)
    count = check_count(blocks, "blocks", 3)
    if lam is not None and df is not None:
        raise ValueError("Both lam and df were given, but each fixes the other; give only one.")
    if lam is not None:
        return Smoothness(check_number(lam, "lam", 0), None, None, count)
    if df is not None:
        return Smoothness(None, check_number(df, "df"), None, count)
    return Smoothness(None, None, criterion, count)


def check_noise(noise: object, smoothness: Smoothness) -> str:
    if not isinstance(noise, str) and hasattr(noise, "column"):
        raise TypeError(
            'sl.ar1 names columns, so it is for additive_model. Along one x, use noise="ar1".'
        )
    if check_choice(noise, "noise", NOISES) == "ar1":
        check_criterion(smoothness, 'noise="ar1"')
    return str(noise)


def check_criterion(smoothness: Smoothness, option: str) -> None:
    if smoothness.criterion not in (None, "reml"):
        raise ValueError(
            f'criterion="{smoothness.criterion}" scores squared errors, so it cannot be combined '
            f'with {option}. Use criterion="reml", or give lam or df.'
        )
