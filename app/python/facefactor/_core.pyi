"""The extension module. Matrices are in scikit-learn's orientation, and results are float32.

Invalid input raises ValueError. Every function that takes Samples releases the GIL.
"""

from typing import Any, TypeAlias, TypedDict, overload

import numpy as np
from numpy.typing import NDArray

class Samples:
    """A view of X, dense or in CSR format."""

    @overload
    def __init__(self, array: NDArray[Any], /) -> None: ...
    @overload
    def __init__(
        self, data: NDArray[Any], indices: NDArray[np.int32], indptr: NDArray[np.int64], feature_count: int, /
    ) -> None: ...

class FitRequest:
    """The inputs of a fit besides X. labels (from 0) and sample_weights are empty, or have an element per sample."""

    verbose: bool
    labels: list[int]
    sample_weights: list[float]
    image_shape: tuple[int, int] | None
    def __init__(
        self, method_id: str, estimator_name: str, settings: dict[str, str], seed: int, max_thread_count: int
    ) -> None: ...

# The components, training codes and relative error from which missing values are estimated.
_ImputerInputs: TypeAlias = tuple[NDArray[np.float32], NDArray[np.float32], float]

class _Fit(TypedDict):
    components: NDArray[np.float32]
    codes: NDArray[np.float32]
    objectives: list[float]
    converged: bool

class _MethodFit(_Fit):
    factors: dict[str, NDArray[np.float32]]
    mean: NDArray[np.float32]
    relative_error: float | None
    transformer: dict[str, Any]
    accepts_missing: bool
    warnings: list[str]

class _NmfFit(_Fit):
    max_value: float
    loss: float
    relative_error: float

def get_version() -> str: ...
def get_thread_count() -> int: ...
def describe_methods() -> list[dict[str, Any]]: ...
def fit_method(samples: Samples, request: FitRequest, /) -> _MethodFit: ...
def transform_samples(
    samples: Samples, transformer: dict[str, Any], imputer: _ImputerInputs | None, max_thread_count: int, /
) -> NDArray[np.float32]: ...
def fit_nmf(
    samples: Samples,
    request: FitRequest,
    code_l1_l2: tuple[float, float],
    component_l1_l2: tuple[float, float],
    initial_codes_and_components: tuple[NDArray[Any], NDArray[Any]] | None,
    /,
) -> _NmfFit: ...
def solve_nmf_codes(
    samples: Samples,
    components: NDArray[Any],
    imputer: _ImputerInputs | None,
    uses_divergence: bool,
    code_l1_l2: tuple[float, float],
    max_iter: int,
    tol: float,
    max_thread_count: int,
    /,
) -> NDArray[np.float32]: ...
def survey_ranks(
    samples: Samples, request: FitRequest, ranks: list[str], restart_count: int, criterion: str, /
) -> dict[str, Any]: ...
def compute_cmc(scores: NDArray[Any], true_indices: list[int], /) -> list[float]: ...
