"""NMF with the interface of sklearn.decomposition.NMF. As there, W denotes the codes and H the components."""

import math
import warnings
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_non_negative

from facefactor import _core
from facefactor._estimator import ComponentTransformer, warn_target_not_reached
from facefactor._inputs import (
    Floats,
    MatrixLike,
    RandomStateLike,
    make_samples,
    rename_settings_in_errors,
    require_choice,
    require_number,
    resolve_seed,
    resolve_thread_count,
    validate_matrix,
)

InitMethod = Literal["random", "nndsvd", "nndsvda", "nndsvdar", "custom"] | None

_INIT_SETTINGS = {
    None: "auto",
    "random": "random",
    "nndsvd": "nndsvd",
    "nndsvda": "nndsvd",
    "nndsvdar": "nndsvd",
    "custom": "auto",
}
_LOSS_SETTINGS = {"frobenius": "frobenius", 2: "frobenius", "kullback-leibler": "kl", 1: "kl"}
# The limit of the setting "iterations".
_MAX_ITERATIONS = 1_000_000
# Below this, single precision loses the smaller values of X.
_MIN_MAGNITUDE = 1e-32
# The training codes that a model keeps; transform estimates missing values from their mean and covariance.
_MAX_CODE_SAMPLE_SIZE = 2000


def _get_result_dtype(X: Any) -> type[np.floating[Any]]:  # noqa: ANN401
    return np.float32 if X.dtype == np.float32 else np.float64


def _validate_factor(name: str, factor: ArrayLike | None, shape: tuple[int | None, int | None], dtype: type) -> Floats:
    """None in shape matches any size. The messages are scikit-learn's."""
    whom = f"NMF (input {name})"
    if factor is None:
        raise ValueError(f"'{name}' is None, but must be an array.")
    array: Floats = check_array(factor, input_name=name)
    for ordinal, expected, actual in zip(("first", "second"), shape, array.shape, strict=True):
        if expected not in (None, actual):
            raise ValueError(
                f"Array with wrong {ordinal} dimension passed to {whom}. Expected {expected}, but got {actual}."
            )
    check_non_negative(array, whom)
    if not array.any():
        raise ValueError(f"Array passed to {whom} is full of zeros.")
    if array.dtype != dtype:
        raise TypeError(f"{name} should have the same dtype as X. Got {name}.dtype = {array.dtype}.")
    return array


class NMF(ComponentTransformer):
    """Non-negative matrix factorization, X ~ W @ H, as a replacement for sklearn.decomposition.NMF.

    It minimizes the same objective, in single precision::

        loss(X, W @ H)
        + alpha_W * n_features * (l1_ratio * sum(W) + (1 - l1_ratio) / 2 * sum(W**2))
        + alpha_H * n_samples * (l1_ratio * sum(H) + (1 - l1_ratio) / 2 * sum(H**2))

    For the Frobenius loss, NaN in X is a missing value, which the loss omits and W @ H estimates.

    Parameters
    ----------
    n_components : int, "auto" or None, default="auto"
        The rank, at most 4000. "auto" is that of a custom H, or else n_features, as is None.
    init : {None, "random", "nndsvd", "nndsvda", "nndsvdar", "custom"}, default=None
        None fits coarser copies of X first. All NNDSVD variants fill its zeros with small random values. "custom" takes
        W and H from fit.
    solver : {"cd", "mu"}, default="cd"
        Coordinate descent with extrapolation, or multiplicative updates, which for the divergence are accelerated.
    beta_loss : {"frobenius", "kullback-leibler", 2, 1}, default="frobenius"
        Half the squared error, or the generalized Kullback-Leibler divergence, which needs solver="mu".
    tol : float, default=1e-4
        fit stops once up to ten iterations in a row lowered the objective by less than this fraction on average, and
        transform once an iteration changes a sample's codes by less. 0 never stops early.
    max_iter : int, default=200
        The maximum number of iterations.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the initialization. With None, only "random" and "nndsvdar" differ between fits.
    alpha_W : float, default=0.0
        The weight of the penalty on the codes.
    alpha_H : float or "same", default="same"
        The weight of the penalty on the components.
    l1_ratio : float, default=0.0
        The fraction of each penalty that is L1 instead of L2.
    verbose : int, default=0
        Whether fit prints the objective of each iteration.
    shuffle : bool, default=False
        Only False is supported.
    target_error : float, default=0.0
        If positive, fit ignores tol and stops at this relative_error_.
    n_jobs : int or None, default=None
        The maximum number of threads. None and -1 mean all cores.

    Attributes
    ----------
    components_ : ndarray of shape (n_components_, n_features)
        H. Like the codes, it is float32 for float32 input, and otherwise float64.
    reconstruction_err_ : float
        The Frobenius norm of X - W @ H, or the square root of twice the divergence.
    relative_error_ : float
        reconstruction_err_ divided by the Frobenius norm of X, or for the divergence by the square root of its sum.
    n_components_, n_iter_, n_features_in_ : int
    feature_names_in_ : ndarray, if X had column names

    References
    ----------
    Lee and Seung, Algorithms for non-negative matrix factorization, 2001.
    """

    reconstruction_err_: float
    relative_error_: float

    def __init__(
        self,
        n_components: int | Literal["auto"] | None = "auto",
        *,
        init: InitMethod = None,
        solver: Literal["cd", "mu"] = "cd",
        beta_loss: Literal["frobenius", "kullback-leibler"] | float = "frobenius",
        tol: float = 1e-4,
        max_iter: int = 200,
        random_state: RandomStateLike = None,
        alpha_W: float = 0.0,
        alpha_H: float | Literal["same"] = "same",
        l1_ratio: float = 0.0,
        verbose: int = 0,
        shuffle: bool = False,
        target_error: float = 0.0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.init = init
        self.solver = solver
        self.beta_loss = beta_loss
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.alpha_W = alpha_W
        self.alpha_H = alpha_H
        self.l1_ratio = l1_ratio
        self.verbose = verbose
        self.shuffle = shuffle
        self.target_error = target_error
        self.n_jobs = n_jobs

    def fit(self, X: MatrixLike, y: object = None, W: ArrayLike | None = None, H: ArrayLike | None = None) -> Self:
        """Learns the components of X, of shape (n_samples, n_features). W and H initialize init="custom"."""
        self._fit(X, W, H)
        return self

    def fit_transform(
        self, X: MatrixLike, y: object = None, W: ArrayLike | None = None, H: ArrayLike | None = None
    ) -> Floats:
        """Like fit, but returns the codes W, of shape (n_samples, n_components_)."""
        return self._fit(X, W, H)

    def transform(self, X: MatrixLike) -> Floats:
        """Returns the non-negative codes of X that minimize the objective for the fitted components."""
        self._require_fitted()
        self._validate_objective()
        return self._solve_codes(validate_matrix(self, X, reset=False), self.components_)

    def inverse_transform(self, X: MatrixLike) -> Floats:
        """Returns X @ components_, for codes X."""
        return self._combine_components(X)

    def _validate_objective(self) -> None:
        """Validates the parameters that transform reads too."""
        require_choice("beta_loss", self.beta_loss, tuple(_LOSS_SETTINGS))
        require_number("tol", self.tol, 0)
        require_number("max_iter", self.max_iter, 1, integer=True)
        require_number("alpha_W", self.alpha_W, 0)
        require_number("l1_ratio", self.l1_ratio, 0, 1)

    def _validate_parameters(self) -> None:
        self._validate_objective()
        if not isinstance(self.n_components, str | None) or self.n_components not in ("auto", None):
            require_number("n_components", self.n_components, 1, integer=True)
        require_choice("init", self.init, tuple(_INIT_SETTINGS))
        require_choice("solver", self.solver, ("cd", "mu"))
        if not isinstance(self.alpha_H, str) or self.alpha_H != "same":
            require_number("alpha_H", self.alpha_H, 0)
        require_number("target_error", self.target_error, 0, 1)
        if self.shuffle:
            raise ValueError(f"'shuffle' is {self.shuffle!r}, but only False is supported.")
        if self.solver == "cd" and self._uses_divergence():
            raise ValueError(
                f"Invalid beta_loss parameter: solver 'cd' does not handle beta_loss = {self.beta_loss!r}. "
                "Use solver='mu'."
            )

    def _uses_divergence(self) -> bool:
        return _LOSS_SETTINGS[self.beta_loss] == "kl"

    def _compute_penalty_weights(self, alpha: float, count: int) -> tuple[float, float]:
        return float(count * alpha * self.l1_ratio), float(count * alpha * (1 - self.l1_ratio))

    def _resolve_rank(self, feature_count: int) -> int | None:
        """None for "auto"."""
        if self.n_components is None:
            return feature_count
        return None if self.n_components == "auto" else int(self.n_components)

    def _make_request(self, rank: int | str, **other_settings: str) -> _core.FitRequest:
        settings = {
            "rank": str(rank),
            "init": _INIT_SETTINGS[self.init],
            "solver": "paper" if self.solver == "mu" and not self._uses_divergence() else "fast",
            "loss": _LOSS_SETTINGS[self.beta_loss],
            "iterations": str(min(self.max_iter, _MAX_ITERATIONS)),
            "tolerance": "0" if self.target_error > 0 else str(min(float(self.tol), 1)),
            "target-error": str(float(self.target_error)),
        }
        # scikit-learn's other initializations do not depend on the seed, beyond the accuracy of its SVD.
        is_seeded = self.random_state is not None or self.init in ("random", "nndsvdar")
        seed = resolve_seed(self.random_state) if is_seeded else 0
        request = _core.FitRequest("nmf", "NMF", settings | other_settings, seed, resolve_thread_count(self.n_jobs))
        request.verbose = bool(self.verbose)
        return request

    def _prepare_survey(self, X: MatrixLike, y: ArrayLike | None) -> tuple[Any, _core.FitRequest]:
        self._validate_parameters()
        alpha_H = self.alpha_W if self.alpha_H == "same" else self.alpha_H
        if self.init == "custom":
            raise ValueError("'init' is 'custom', but a survey fits several ranks from random initializations.")
        if self.l1_ratio != 1 and (self.alpha_W > 0 or alpha_H > 0):
            raise ValueError(f"'l1_ratio' is {self.l1_ratio}, but a survey supports only the L1 penalty, at 1.")
        # In the settings, W denotes the components and H the codes.
        penalties = {"l1-w": str(alpha_H), "l1-h": str(self.alpha_W)}
        return validate_matrix(self, X, reset=True, min_sample_count=2), self._make_request(
            self.n_components or "auto", **penalties
        )

    def _fit(self, X: Any, W: ArrayLike | None, H: ArrayLike | None) -> Floats:  # noqa: ANN401
        self._validate_parameters()
        X = validate_matrix(self, X, reset=True)
        dtype = _get_result_dtype(X)
        sample_count, feature_count = X.shape
        rank = self._resolve_rank(feature_count)
        code_weights = self._compute_penalty_weights(self.alpha_W, feature_count)
        component_weights = self._compute_penalty_weights(
            self.alpha_W if self.alpha_H == "same" else self.alpha_H, sample_count
        )
        with rename_settings_in_errors({"n_components": "rank"}):
            if self.init == "custom":
                H = _validate_factor("H", H, (rank, feature_count), dtype)
                W = _validate_factor("W", W, (sample_count, len(H)), dtype)
                # The solvers update the components first, which would discard H. On X.T they begin with W instead, as
                # scikit-learn does.
                request = self._make_request(len(H))
                fit = _core.fit_nmf(make_samples(X.T), request, component_weights, code_weights, (H.T, W.T))
                codes, components = fit["components"].T, fit["codes"].T
            else:
                rank = rank or feature_count
                self._check_initialization(rank, X.shape, has_factors=W is not None or H is not None)
                fit = _core.fit_nmf(make_samples(X), self._make_request(rank), code_weights, component_weights, None)
                codes, components = fit["codes"], fit["components"]

        if fit["max_value"] < _MIN_MAGNITUDE and X.max() > 0:
            raise ValueError(
                f"The largest value of X is {X.max():g}, but must be at least {_MIN_MAGNITUDE}. Rescale X."
            )
        self.components_ = np.ascontiguousarray(components, dtype)
        self._code_sample = np.array(codes[:: 1 + len(codes) // _MAX_CODE_SAMPLE_SIZE], order="C")
        self.n_components_ = len(components)
        self.n_iter_ = len(fit["objectives"])
        self.reconstruction_err_ = math.sqrt(max(fit["loss"], 0) * (2 if self._uses_divergence() else 1))
        self.relative_error_ = fit["relative_error"]
        if self.target_error > 0:
            if not fit["converged"]:
                warn_target_not_reached(self.target_error, self.relative_error_, self.n_iter_)
        elif self.n_iter_ == self.max_iter and self.tol > 0:
            message = f"Maximum number of iterations {self.max_iter} reached. Increase it to improve convergence."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return np.ascontiguousarray(codes, dtype)

    def _check_initialization(self, rank: int, shape: tuple[int, int], *, has_factors: bool) -> None:
        if has_factors:
            message = "When init!='custom', provided W or H are ignored. Set init='custom' to use them."
            warnings.warn(message, RuntimeWarning, stacklevel=4)
        if _INIT_SETTINGS[self.init] == "nndsvd" and rank > min(shape):
            raise ValueError(
                f"init = '{self.init}' can only be used when n_components <= min(n_samples, n_features), but "
                f"n_components is {rank} and X has shape {shape}."
            )

    def _solve_codes(self, X: Any, components: Floats) -> Floats:  # noqa: ANN401
        if components.shape[1:] != X.shape[1:] or components.size == 0:
            raise ValueError(f"X has {X.shape[1]} features, but components_ has shape {components.shape}.")
        components32 = np.ascontiguousarray(components, np.float32)
        imputes = (
            hasattr(self, "_code_sample")
            and self._code_sample.shape[1] == len(components)
            and not self._uses_divergence()
        )
        codes = _core.solve_nmf_codes(
            make_samples(X),
            components32,
            (components32, self._code_sample, self.relative_error_) if imputes else None,
            self._uses_divergence(),
            self._compute_penalty_weights(self.alpha_W, X.shape[1]),
            min(int(self.max_iter), _MAX_ITERATIONS),
            float(self.tol),
            resolve_thread_count(self.n_jobs),
        )
        return codes.astype(_get_result_dtype(X), copy=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.beta_loss in ("frobenius", 2)
        tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def non_negative_factorization(
    X: MatrixLike,
    W: ArrayLike | None = None,
    H: ArrayLike | None = None,
    n_components: int | Literal["auto"] | None = "auto",
    *,
    update_H: bool = True,
    **parameters: Any,  # noqa: ANN401
) -> tuple[Floats, Floats, int]:
    """Returns W, H and the number of iterations, like scikit-learn's function. parameters are those of NMF.

    With update_H=False, only W is computed, for the given H. Each sample then stops by itself, so the returned number
    is their limit, max_iter.
    """
    model = NMF(n_components, **parameters)
    if update_H:
        return model._fit(X, W, H), model.components_, model.n_iter_
    model._validate_parameters()
    matrix = validate_matrix(model, X, reset=True)
    if W is not None:
        warnings.warn("When update_H=False, the provided initial W is not used.", RuntimeWarning, stacklevel=2)
    shape = (model._resolve_rank(matrix.shape[1]), matrix.shape[1])
    components = _validate_factor("H", H, shape, _get_result_dtype(matrix))
    return model._solve_codes(matrix, components), components, model.max_iter
