"""The containers, types and values of X."""

import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_array_equal
from numpy.typing import NDArray

from facefactor import NMF
from facefactor.decomposition import GKBNNMF, GNMF

Array = NDArray[Any]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

CONVERSIONS: dict[str, Callable[[Array], Any]] = {
    "float32": lambda X: X.astype(np.float32),
    "fortran32": lambda X: np.asfortranarray(X, np.float32),
    "fortran64": np.asfortranarray,
    "int64": lambda X: X.astype(np.int64),
    "uint8": lambda X: X.astype(np.uint8),
    "strided": lambda X: np.repeat(X[::-1], 2, axis=1)[::-1, ::2],
    "pandas": pd.DataFrame,
    "csr": scipy.sparse.csr_array,
}
COPYING_CONVERSIONS: dict[str, Callable[[Array], Any]] = {
    "float16": lambda X: X.astype(np.float16),
    "big_endian": lambda X: X.astype(">f8"),
    "unaligned": lambda X: np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape),
    "list": lambda X: X.tolist(),
    "nullable_pandas": lambda X: pd.DataFrame(X).astype("Int64"),
    "csc": scipy.sparse.csc_matrix,
    "coo": lambda X: scipy.sparse.coo_array(X.astype(np.int32)),
}


@pytest.mark.parametrize("estimator_class", [NMF, GKBNNMF])
@pytest.mark.parametrize("name", [*CONVERSIONS, *COPYING_CONVERSIONS])
def test_container_does_not_change_the_result(name: str, estimator_class: type, X: Array) -> None:
    counts = np.floor(X)
    converted = (CONVERSIONS | COPYING_CONVERSIONS)[name](counts)
    expected, model = (estimator_class(4, random_state=0).fit(data) for data in (counts, converted))
    assert_array_equal(model.components_, expected.components_)
    assert_array_equal(model.transform(converted), expected.transform(counts))


@pytest.mark.parametrize("name", CONVERSIONS)
def test_python_layer_does_not_copy(name: str) -> None:
    """tracemalloc sees NumPy's allocations, but not the extension module's one copy."""
    counts = np.random.default_rng(0).poisson(0.5, (1000, 1000)).astype(float)
    data = CONVERSIONS[name](counts)
    tracemalloc.start()
    NMF(2, max_iter=2).fit(data).transform(data)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < counts.size / 2


def test_dataframe_names_are_checked_and_output(X: Array) -> None:
    frame = pd.DataFrame(X, columns=[f"gene{i}" for i in range(X.shape[1])])
    model = NMF(2).set_output(transform="pandas")
    assert list(model.fit_transform(frame).columns) == ["nmf0", "nmf1"]
    with pytest.raises(ValueError, match="feature names should match"):
        model.transform(frame.iloc[:, ::-1])


@pytest.mark.parametrize("estimator_class", [NMF, GNMF])
def test_huge_sparse_matrix_is_rejected_before_it_is_made_dense(estimator_class: type) -> None:
    with pytest.raises(ValueError, match=r"shape \(2000000, 2000000\) .* GB of memory"):
        estimator_class(2).fit(scipy.sparse.eye_array(2_000_000, format="csr"))


def test_sparse_index_out_of_range_is_rejected(X: Array) -> None:
    matrix = scipy.sparse.csr_array(X)
    matrix.indices[5] = 40
    with pytest.raises(ValueError, match="index 40, but 40 features"):
        NMF(2).fit(matrix)


@pytest.mark.parametrize("estimator_class", [NMF, GNMF])
@pytest.mark.parametrize(("value", "message"), [(-2, "Negative.*-2"), (np.inf, "infinity"), (1e300, "too large")])
def test_invalid_value_is_rejected(value: float, message: str, estimator_class: type, X: Array) -> None:
    model = estimator_class(2).fit(X)
    X[-1, -1] = value
    for method in (model.transform, model.fit):
        with pytest.raises(ValueError, match=message):
            method(X)


def test_extreme_scale_is_rejected_where_parameters_depend_on_it(X: Array) -> None:
    with pytest.raises(ValueError, match="Rescale X"):
        GNMF(2).fit(1e-12 * X)


def test_scale_below_single_precision_is_rejected(X: Array) -> None:
    with pytest.raises(ValueError, match="Rescale X"):
        NMF(2).fit(1e-60 * X)


def test_masked_values_are_missing(X: Array) -> None:
    expected = NMF(2).fit_transform(np.where(X > 9, np.nan, X))
    assert_array_equal(NMF(2).fit_transform(np.ma.masked_greater(X, 9)), expected)
