"""Validation of arguments, and their conversion for the extension module, which checks the values of X itself."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from facefactor import _core


class SparseMatrix(Protocol):
    """A SciPy sparse matrix or array."""

    def tocsr(self) -> object: ...


Floats = NDArray[np.floating[Any]]
MatrixLike = ArrayLike | SparseMatrix
RandomStateLike = int | np.random.RandomState | np.random.Generator | None

# The extension module reads these without a copy. Any other dtype is first converted to the first.
_DTYPES = [np.dtype(name) for name in ("f8", "f4", "i8", "i4", "i2", "i1", "u8", "u4", "u2", "u1", "?")]


def validate_matrix(estimator: BaseEstimator, X: MatrixLike, *, reset: bool, min_sample_count: int = 1) -> Any:  # noqa: ANN401
    """Returns X as an array or a CSR matrix. Records its features in estimator if reset, and otherwise checks them."""
    # validate_data takes longer than transforming a small array.
    if (
        not reset
        and type(X) is np.ndarray
        and X.shape[1:] == (getattr(estimator, "n_features_in_", None),)
        and X.size > 0
        and X.dtype in _DTYPES
        and not hasattr(estimator, "feature_names_in_")
    ):
        return X
    if isinstance(X, np.ma.MaskedArray):
        X = np.where(np.ma.getmaskarray(X), np.float32("nan"), X.data)
    return validate_data(
        estimator,
        X,
        reset=reset,
        accept_sparse="csr",
        dtype=_DTYPES,
        ensure_all_finite=False,
        ensure_min_samples=min_sample_count,
    )


def make_samples(X: Any) -> _core.Samples:  # noqa: ANN401
    """A view of an array or a sparse matrix from validate_matrix."""
    if isinstance(X, np.ndarray):
        return _core.Samples(X if X.flags.aligned else X.copy())
    if X.shape[1] > np.iinfo(np.int32).max:
        raise ValueError(f"X has {X.shape[1]} features, but may have at most {np.iinfo(np.int32).max}.")
    X = X.tocsr()
    indices, indptr = np.ascontiguousarray(X.indices, np.int32), np.ascontiguousarray(X.indptr, np.int64)
    return _core.Samples(np.ascontiguousarray(X.data), indices, indptr, X.shape[1])


def require_number(
    name: str, value: object, minimum: float, maximum: float = math.inf, *, integer: bool = False
) -> None:
    is_number = isinstance(value, Integral if integer else Real) and not isinstance(value, bool)
    if not (is_number and isinstance(value, Real) and math.isfinite(value) and minimum <= float(value) <= maximum):
        limits = f"of at least {minimum}" if math.isinf(maximum) else f"from {minimum} to {maximum}"
        raise ValueError(f"'{name}' is {value!r}, but must be {'an integer' if integer else 'a number'} {limits}.")


def require_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if not isinstance(value, str | Real | None) or value not in choices:
        raise ValueError(f"'{name}' is {value!r}, but must be one of {', '.join(map(repr, choices))}.")


def resolve_thread_count(n_jobs: int | None) -> int:
    """None means all cores; a negative n_jobs counts back from them, as in joblib."""
    core_count = _core.get_thread_count()
    if n_jobs is None:
        return core_count
    if not isinstance(n_jobs, int | np.integer) or n_jobs == 0:
        raise ValueError(f"'n_jobs' is {n_jobs!r}, but must be None or an integer other than 0.")
    return int(min(n_jobs, core_count) if n_jobs > 0 else max(core_count + 1 + n_jobs, 1))


def resolve_seed(random_state: RandomStateLike) -> int:
    """An integer is the seed itself. Otherwise one is drawn: for None, from NumPy's global state."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**32))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**32, dtype=np.int64))
    require_number("random_state", random_state, 0, 2**64, integer=True)
    return int(random_state) % 2**64


@contextmanager
def rename_settings_in_errors(setting_keys: Mapping[str, str]) -> Iterator[None]:
    """Replaces each quoted setting key in a ValueError with its parameter's name. setting_keys maps names to keys."""
    try:
        yield
    except ValueError as error:
        raise ValueError(rename_settings(str(error), setting_keys)) from None


def rename_settings(message: str, setting_keys: Mapping[str, str]) -> str:
    names = {key: name for name, key in setting_keys.items()}
    return re.sub(r"'([\w.-]+)'", lambda match: f"'{names.get(match[1], match[1])}'", message)
