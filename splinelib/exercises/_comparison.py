"""Compare and describe results: numbers, arrays, and tuples of them."""

from typing import Any

import numpy as np

# Rounding leaves about this much where the exact answer is zero.
_ZERO = 1e-12


def as_numbers(result: Any) -> Any:
    """Return a result as a float array or a tuple of them, or unchanged if it is not numeric."""
    if isinstance(result, tuple):
        return tuple(as_numbers(part) for part in result)
    if result is None or isinstance(result, str):
        return result
    try:
        # A sparse matrix is known by its method, because the page has no SciPy to ask.
        return np.asarray(result.toarray() if hasattr(result, "toarray") else result, dtype=float)
    except (TypeError, ValueError):
        return result


def is_close(answer: Any, expected: Any, tolerance: float) -> bool:
    """Say whether shapes agree, and values to `tolerance` times the largest expected value."""
    answer = _packed_like(answer, expected)
    if isinstance(expected, tuple):
        return (
            isinstance(answer, tuple)
            and len(answer) == len(expected)
            and all(is_close(*pair, tolerance) for pair in zip(answer, expected, strict=True))
        )
    if not (isinstance(answer, np.ndarray) and isinstance(expected, np.ndarray)):
        return False
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    return answer.shape == expected.shape and np.allclose(
        answer, expected, rtol=0, atol=tolerance * scale + _ZERO, equal_nan=True
    )


def fault_in_form(answer: Any, expected: Any) -> str | None:
    """Say what is wrong with an answer's type or shape, or that it is not finite."""
    answer = _packed_like(answer, expected)
    if answer is None:
        return "your function returned None, so a `return` may be missing"
    if isinstance(expected, tuple):
        if not isinstance(answer, tuple) or len(answer) != len(expected):
            return f"your function should return {len(expected)} results, separated by commas"
        return next(filter(None, map(fault_in_form, answer, expected)), None)
    if isinstance(answer, list):
        return f"your result has parts of different sizes or kinds, but should be {_form(expected)}"
    if not isinstance(answer, np.ndarray):
        return f"your function should return numbers, not a {type(answer).__name__}"
    if answer.shape != expected.shape:
        return f"your result is {_form(answer)}, but should be {_form(expected)}"
    if np.isfinite(expected).all() and not np.isfinite(answer).all():
        return "your result has NaN or infinite values: look for a division by zero"
    return None


def fault_in_values(answer: Any, expected: Any) -> str:
    """Say what can be said of any wrong answer that has the right form."""
    ours, yours = _flat(expected), _flat(_packed_like(answer, expected))
    if np.isfinite(ours).all() and ours.any():
        if np.abs(yours - ours).max() < 1e-4 * np.abs(ours).max():
            return (
                "your result is close, but not close enough: look for a rounded number, an "
                "approximation, or a loop that stops too soon"
            )
        factor = yours @ ours / (ours @ ours)
        if factor and len(ours) > 1 and is_close(yours / factor, ours, 1e-8):
            words = f"each of your values is {factor:.4g} times what it should be"
            is_percent = np.isclose(factor, [100, 0.01]).any()
            return f"{words}, as if a fraction and per cent were mixed up" if is_percent else words
    return "the shape of your result is right, but its values are not"


def show(value: Any) -> str:
    """Return a short text for an argument or a result."""
    if isinstance(value, tuple):
        return f"({', '.join(map(show, value))})"
    if isinstance(value, np.ndarray):
        return np.array2string(value, precision=6, threshold=24, edgeitems=3, suppress_small=True)
    return getattr(value, "__name__", None) or str(value)


def _packed_like(answer: Any, expected: Any) -> Any:
    """Accept ``[a, b]`` for ``(a, b)`` and the reverse, and ``a, (b, c)`` for three numbers."""
    if isinstance(answer, tuple | list) and _is_row_of_numbers(expected):
        parts = [as_numbers(list(p) if isinstance(p, tuple) else p) for p in answer]
        if all(isinstance(part, np.ndarray) and part.ndim < 2 for part in parts):
            is_grouped = len({part.ndim for part in parts}) > 1
            answer = np.hstack(parts) if is_grouped else answer
    if isinstance(expected, tuple):
        is_sequence = isinstance(answer, list) or (isinstance(answer, np.ndarray) and answer.ndim)
        return as_numbers(tuple(answer)) if is_sequence else answer
    return as_numbers(list(answer)) if isinstance(answer, tuple) else answer


def _is_row_of_numbers(expected: Any) -> bool:
    if isinstance(expected, tuple):
        return all(isinstance(part, np.ndarray) and not part.ndim for part in expected)
    return isinstance(expected, np.ndarray) and expected.ndim == 1


def _flat(result: Any) -> np.ndarray:
    return (
        np.hstack([_flat(part) for part in result]) if isinstance(result, tuple) else result.ravel()
    )


def _form(array: np.ndarray) -> str:
    return f"an array of shape {array.shape}" if array.ndim else "a single number"
