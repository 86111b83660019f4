"""The base classes of the generated estimators."""

import math
import warnings
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from facefactor import _core
from facefactor._inputs import (
    Floats,
    MatrixLike,
    RandomStateLike,
    make_samples,
    rename_settings,
    rename_settings_in_errors,
    require_number,
    resolve_seed,
    resolve_thread_count,
    validate_matrix,
)


class ComponentTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """What NMF and the generated estimators share."""

    components_: Floats
    n_components_: int
    n_features_in_: int
    n_iter_: int
    random_state: RandomStateLike
    n_jobs: int | None

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _require_fitted(self) -> None:
        # check_is_fitted builds the estimator's tags, which takes longer than transforming a small array.
        if not hasattr(self, "components_"):
            check_is_fitted(self, "components_")

    def _prepare_survey(self, X: MatrixLike, y: ArrayLike | None) -> tuple[Any, _core.FitRequest]:
        """Returns the validated X and the request for a fit to it."""
        raise NotImplementedError

    def _combine_components(self, X: MatrixLike) -> Floats:
        self._require_fitted()
        codes = check_array(X, accept_sparse=True, input_name="X")
        if codes.shape[1] != len(self.components_):
            raise ValueError(f"X has {codes.shape[1]} columns, but there are {len(self.components_)} components.")
        return np.asarray(codes @ self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def warn_target_not_reached(target_error: float, relative_error: float, iteration_count: int) -> None:
    warnings.warn(
        f"The relative error is {relative_error:.4g} after {iteration_count} iterations, above 'target_error' of "
        f"{target_error:.4g}. Raise 'n_components' or 'max_iter'.",
        ConvergenceWarning,
        stacklevel=4,
    )


def _format_setting(value: object) -> str:
    if value is None:
        return "auto"
    return str(value).lower() if isinstance(value, bool | np.bool_) else str(value)


class Decomposition(ComponentTransformer):
    """The base class of every factorization except NMF. All results are float32.

    fit_transform(X) equals fit(X).transform(X); the codes that the solver found are in codes_.

    Attributes
    ----------
    components_ : ndarray of shape (n_components_, n_features)
        The bases. For a kernel method, their pre-images, which do not reconstruct X.
    codes_ : ndarray of shape (n_samples, n_components_)
        The codes of the training samples.
    mean_ : ndarray of shape (n_features,)
        The offset that a subspace method subtracts; zeros for the others.
    factors_ : dict of str to ndarray
        Every learned matrix, named and oriented as in the formula.
    relative_error_ : float or None
        The norm of the residual divided by that of X, in the method's feature space.
    objectives_ : ndarray of shape (n_iter_,)
        The objective after each iteration.
    n_components_, n_iter_, n_features_in_ : int
    feature_names_in_ : ndarray, if X had column names
    """

    _method_id: ClassVar[str]
    # The setting's key for each parameter that is one.
    _setting_keys: ClassVar[dict[str, str]]
    _needs_non_negative: ClassVar[bool]
    _needs_labels: ClassVar[bool]
    _accepts_missing: ClassVar[bool]

    codes_: NDArray[np.float32]
    mean_: NDArray[np.float32]
    factors_: dict[str, NDArray[np.float32]]
    relative_error_: float | None
    objectives_: NDArray[np.float64]

    def fit(self, X: MatrixLike, y: ArrayLike | None = None) -> Self:
        """Learns the bases of X, of shape (n_samples, n_features). Only a method that uses class labels reads y."""
        matrix = self._validate_training_matrix(X)
        return self._fit_request(matrix, self._make_request(matrix, y))

    def transform(self, X: MatrixLike) -> NDArray[np.float32]:
        """Returns the features of X, of shape (n_samples, n_components_)."""
        self._require_fitted()
        samples = make_samples(validate_matrix(self, X, reset=False))
        components = np.asarray(self.components_, np.float32)
        imputer = (components, self.codes_, self.relative_error_ or 0) if self._imputes else None
        return _core.transform_samples(samples, self._transformer, imputer, resolve_thread_count(self.n_jobs))

    def fit_transform(self, X: MatrixLike, y: ArrayLike | None = None, **fit_params: ArrayLike) -> NDArray[np.float32]:
        """Fits to X, and returns its features."""
        return self.fit(X, y, **fit_params).transform(X)

    def _has_linear_inverse(self) -> bool:
        if any(name.startswith("kernel") for name in self._setting_keys):
            return False
        return self._method_id in ("pca", "lrr") or getattr(self, "projection", None) in ("nnls", "pseudo-inverse")

    @available_if(_has_linear_inverse)  # type: ignore[untyped-decorator]
    def inverse_transform(self, X: MatrixLike) -> Floats:
        """Returns X @ components_ + mean_. It exists only where that reconstructs the samples."""
        return self._combine_components(X) + self.mean_

    def _validate_training_matrix(self, X: MatrixLike) -> Any:  # noqa: ANN401
        return validate_matrix(self, X, reset=True, min_sample_count=2)

    def _make_request(self, X: Any, y: ArrayLike | None) -> _core.FitRequest:  # noqa: ANN401
        settings = {key: _format_setting(getattr(self, name)) for name, key in self._setting_keys.items()}
        if settings.get("projection", "").strip().lower() == "robust":
            raise ValueError("'projection' is 'robust', which only the application supports. Use 'nnls'.")
        seed, thread_count = resolve_seed(self.random_state), resolve_thread_count(self.n_jobs)
        request = _core.FitRequest(self._method_id, type(self).__name__, settings, seed, thread_count)
        request.labels = self._encode_labels(y, X.shape[0])
        if (shape := getattr(self, "image_shape", None)) is not None:
            for side in np.ravel(shape):
                require_number("image_shape", side, 1, integer=True)
            if np.shape(shape) != (2,) or math.prod(shape) != X.shape[1]:
                raise ValueError(f"'image_shape' is {shape}, but X has {X.shape[1]} features.")
            request.image_shape = (int(shape[0]), int(shape[1]))
        elif settings.get("mask") == "oval":
            raise ValueError("'mask' is 'oval', which needs 'image_shape'.")
        return request

    def _prepare_survey(self, X: MatrixLike, y: ArrayLike | None) -> tuple[Any, _core.FitRequest]:
        matrix = self._validate_training_matrix(X)
        return matrix, self._make_request(matrix, y)

    def _encode_labels(self, y: ArrayLike | None, sample_count: int) -> list[int]:
        if y is None and self._needs_labels:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        has_class_graph = getattr(self, "graph", None) == "same-person"
        can_use_labels = self._needs_labels or has_class_graph or getattr(self, "image_weights", None) == "quality"
        if y is None or not can_use_labels:
            return []
        target_type = type_of_target(y, input_name="y")
        if target_type not in ("binary", "multiclass"):
            if self._needs_labels:
                raise ValueError(f"Unknown label type: y is {target_type}, but must hold one class label per sample.")
            return []
        classes, labels = np.unique(column_or_1d(y), return_inverse=True)
        if len(labels) != sample_count:
            raise ValueError(f"y has {len(labels)} labels, but X has {sample_count} samples.")
        if len(classes) < 2 and self._needs_labels:
            raise ValueError(f"y has 1 class, but {type(self).__name__} needs at least 2.")
        return list(labels.tolist())

    def _fit_request(self, X: Any, request: _core.FitRequest) -> Self:  # noqa: ANN401
        with rename_settings_in_errors(self._setting_keys):
            fit = _core.fit_method(make_samples(X), request)
        self._transformer = fit["transformer"]
        self._imputes = fit["accepts_missing"]
        self.components_ = fit["components"]
        self.codes_ = fit["codes"]
        self.mean_ = fit["mean"].ravel() if fit["mean"].size else np.zeros(X.shape[1], np.float32)
        self.factors_ = {name: factor.T for name, factor in fit["factors"].items()}
        self.relative_error_ = fit["relative_error"]
        self.objectives_ = np.array(fit["objectives"])
        self.n_components_ = len(self.components_)
        self.n_iter_ = len(self.objectives_)
        for message in fit["warnings"]:
            warnings.warn(rename_settings(message, self._setting_keys), stacklevel=3)
        target_error = float(getattr(self, "target_error", 0))
        if not fit["converged"] and target_error > 0:
            warn_target_not_reached(target_error, self.relative_error_ or 0, self.n_iter_)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self._needs_non_negative
        tags.input_tags.allow_nan = self._accepts_missing
        tags.target_tags.required = self._needs_labels
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class WeightedDecomposition(Decomposition):
    """A factorization whose loss weights its samples and features."""

    def fit(self, X: MatrixLike, y: ArrayLike | None = None, loss_weights: ArrayLike | None = None) -> Self:
        """Learns the bases of X, of shape (n_samples, n_features).

        loss_weights, of shape (n_samples,), multiply each sample's squared error; unlike scikit-learn's sample_weight,
        they do not repeat a sample in the initialization. With image_weights="quality", class labels y are used.
        """
        matrix = self._validate_training_matrix(X)
        request = self._make_request(matrix, y)
        if loss_weights is not None:
            weights = check_array(loss_weights, ensure_2d=False, ensure_non_negative=True, input_name="loss_weights")
            if weights.shape != matrix.shape[:1]:
                raise ValueError(f"'loss_weights' has shape {weights.shape}, but X has {matrix.shape[0]} samples.")
            request.sample_weights = weights.astype(float).tolist()
        return self._fit_request(matrix, request)
