"""NMF against scikit-learn's and SciPy."""

import inspect
from typing import Any

import numpy as np
import pytest
import scipy.optimize
import scipy.special
import sklearn.decomposition
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning

from facefactor import NMF, non_negative_factorization

Array = NDArray[Any]
Options = dict[str, Any]
DIVERGENCE: Options = {"solver": "mu", "beta_loss": "kullback-leibler"}
LOSSES: list[Options] = [{}, DIVERGENCE]
PENALTIES: list[Options] = [
    {},
    {"alpha_W": 0.02},
    {"alpha_W": 0.02, "l1_ratio": 1},
    {"alpha_W": 0.01, "alpha_H": 0.05, "l1_ratio": 0.4},
]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def compute_loss(X: Array, W: Array, H: Array, options: Options) -> float:
    if "beta_loss" in options:
        return float(scipy.special.kl_div(X, W @ H).sum())
    return float(((X - W @ H) ** 2).sum() / 2)


def compute_objective(X: Array, W: Array, H: Array, options: Options) -> float:
    """The formula in scikit-learn's documentation."""
    alpha_W, ratio = options.get("alpha_W", 0), options.get("l1_ratio", 0)
    alpha_H = options.get("alpha_H") or alpha_W
    objective = compute_loss(X, W, H, options)
    for factor, weight in ((W, alpha_W * X.shape[1]), (H, alpha_H * len(X))):
        objective += weight * (ratio * factor.sum() + (1 - ratio) / 2 * (factor**2).sum())
    return objective


def test_signature_has_scikit_learns_parameters_and_defaults() -> None:
    assert sklearn.decomposition.NMF().get_params().items() <= NMF().get_params().items()
    assert next(iter(inspect.signature(NMF).parameters)) == "n_components"


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("loss", LOSSES)
def test_fit_reaches_scikit_learns_objective(loss: Options, penalty: Options, X: Array) -> None:
    options: Options = loss | penalty | {"tol": 1e-6, "max_iter": 2000, "random_state": 0}
    model, reference = NMF(5, **options), sklearn.decomposition.NMF(5, **options)
    codes, expected_codes = model.fit_transform(X), reference.fit_transform(X)
    expected = compute_objective(X, expected_codes, reference.components_, options)
    assert compute_objective(X, codes, model.components_, options) <= 1.005 * expected
    assert model.reconstruction_err_ == pytest.approx(
        np.sqrt(2 * compute_loss(X, codes, model.components_, options)), 1e-3
    )


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("loss", LOSSES)
def test_transform_reaches_scikit_learns_objective(loss: Options, penalty: Options, X: Array) -> None:
    options = loss | penalty
    model = NMF(5, **options).fit(X[:60])
    H, probes = model.components_, X[60:]
    codes = model.transform(probes)
    expected, _, _ = sklearn.decomposition.non_negative_factorization(
        probes, H=H, update_H=False, tol=1e-9, max_iter=3000, **options
    )
    assert codes.min() >= 0
    assert compute_objective(probes, codes, H, options) <= 1.002 * compute_objective(probes, expected, H, options)


@pytest.mark.parametrize("rank", [1, 7, 37])
def test_transform_equals_scipys_nnls(rank: int) -> None:
    random = np.random.default_rng(1)
    X, H = random.random((71, 419)), random.random((rank, 419))
    codes, _, _ = non_negative_factorization(X, H=H, update_H=False, tol=1e-6)
    assert_allclose(codes, [scipy.optimize.nnls(H.T, x)[0] for x in X], atol=2e-5)


@pytest.mark.parametrize("loss", LOSSES)
def test_codes_do_not_depend_on_the_batch(loss: Options, X: Array) -> None:
    model = NMF(7, **loss).fit(X)
    assert_array_equal(model.transform(X), np.vstack([model.transform(x[None]) for x in X]))


@pytest.mark.parametrize("penalty", PENALTIES)
def test_multiplicative_updates_equal_scikit_learns(penalty: Options, X: Array) -> None:
    random = np.random.default_rng(1)
    W, H = random.random((len(X), 4)), random.random((4, X.shape[1]))
    options: Options = penalty | {"init": "custom", "solver": "mu", "max_iter": 15, "tol": 0}
    model, reference = NMF(**options), sklearn.decomposition.NMF(**options)
    assert_allclose(model.fit_transform(X, W=W, H=H), reference.fit_transform(X, W=W.copy(), H=H.copy()), atol=1e-4)
    assert_allclose(model.components_, reference.components_, atol=1e-4)
    assert (model.n_iter_, model.n_components_) == (15, 4)


def test_unpenalized_factors_have_equal_norms(X: Array) -> None:
    model = NMF(5)
    assert_allclose(np.linalg.norm(model.fit_transform(X), axis=0), np.linalg.norm(model.components_, axis=1), 1e-4)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("scale", [1e-30, 1e-9, 1e7, 1e30])
def test_accuracy_does_not_depend_on_the_unit(scale: float, loss: Options, X: Array) -> None:
    """The penalty is scaled so that the problem is equivalent."""
    alpha_scale = 1 if loss else scale
    expected = NMF(5, alpha_W=0.01, **loss).fit(X)
    model = NMF(5, alpha_W=0.01 * alpha_scale, **loss).fit(scale * X)
    assert model.relative_error_ == pytest.approx(expected.relative_error_, 0.05)
    reconstruction = model.inverse_transform(model.transform(scale * X)) / scale
    assert np.linalg.norm(reconstruction - expected.inverse_transform(expected.transform(X))) < 0.02 * np.linalg.norm(X)


def test_codes_are_proportional_to_a_tiny_sample(X: Array) -> None:
    model = NMF(5).fit(X)
    assert_allclose(model.transform(2.0**-50 * X), 2.0**-50 * model.transform(X))


def test_target_error_stops_early_or_warns(X: Array) -> None:
    model = NMF(5, init="random", random_state=0, target_error=0.1)
    codes = model.fit_transform(X)
    assert np.linalg.norm(X - codes @ model.components_) <= 0.1 * np.linalg.norm(X)
    assert model.n_iter_ < 10
    with pytest.warns(ConvergenceWarning, match="'target_error' of 0.001"):
        NMF(2, target_error=0.001).fit(X)


def test_converged_start_stops_early_without_losing_accuracy() -> None:
    random = np.random.default_rng(0)
    counts = random.poisson(random.gamma(0.3, size=(900, 6)) @ random.gamma(0.1, size=(6, 500)))
    model = NMF(6).fit(counts)
    assert model.n_iter_ <= 10
    assert (
        model.reconstruction_err_
        <= 1.0005 * sklearn.decomposition.NMF(6, random_state=0).fit(counts).reconstruction_err_
    )


def test_iteration_limit_warns(X: Array) -> None:
    with pytest.warns(ConvergenceWarning, match="Maximum number of iterations 2 reached"):
        NMF(5, max_iter=2).fit(X)


def test_random_state_selects_the_initialization(X: Array) -> None:
    first, again, other = (NMF(5, init="random", random_state=seed).fit_transform(X) for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_verbose_prints_each_iteration(X: Array, capsys: pytest.CaptureFixture[str]) -> None:
    model = NMF(5, verbose=1).fit(X)
    assert len(capsys.readouterr().out.splitlines()) == model.n_iter_


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_components", 0),
        ("n_components", 2.5),
        ("n_components", 5000),
        ("init", "svd"),
        ("solver", "pg"),
        ("beta_loss", "itakura-saito"),
        ("beta_loss", 1.5),
        ("beta_loss", "kullback-leibler"),
        ("tol", -1),
        ("max_iter", 0),
        ("random_state", "seed"),
        ("alpha_W", np.nan),
        ("alpha_H", "other"),
        ("l1_ratio", 2),
        ("shuffle", True),
        ("target_error", 2),
    ],
)
def test_unsupported_value_raises_error_naming_the_parameter(name: str, value: object, X: Array) -> None:
    with pytest.raises(ValueError, match=name):
        NMF().set_params(**{name: value}).fit(X)


def test_unknown_parameter_is_named() -> None:
    with pytest.raises(TypeError, match="batch_size"):
        NMF(batch_size=3)  # type: ignore[call-arg]
