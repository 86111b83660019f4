"""Missing values and the rank survey."""

import pickle
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from numpy.typing import NDArray

from facefactor import NMF, select_rank
from facefactor.decomposition import GKBNNMF, GNMF, PCA, WNMF

Array = NDArray[Any]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize(
    ("model", "scale"),
    [
        (NMF(5), 1),
        (NMF(5), 1e-20),
        (NMF(5, alpha_W=1e-3), 1),
        (GNMF(5, lambda1=0.01, random_state=0), 1),
        (WNMF(5, random_state=0), 1),
    ],
    ids=repr,
)
def test_missing_values_are_predicted_in_fit_and_transform(model: NMF, scale: float, X: Array) -> None:
    is_missing = np.random.default_rng(1).random(X.shape) < 0.3
    incomplete = np.where(is_missing, np.nan, scale * X)
    training_codes = model.fit_transform(incomplete[:60])
    codes = np.vstack([training_codes, pickle.loads(pickle.dumps(model)).transform(incomplete[60:])])
    errors = np.where(is_missing, codes @ model.components_ / scale - X, 0)
    baseline_errors = np.where(is_missing, X.mean(axis=0) - X, 0)
    assert codes.min() >= 0
    for rows in (slice(60), slice(60, None)):
        assert np.linalg.norm(errors[rows]) < 0.3 * np.linalg.norm(baseline_errors[rows])


def test_reconstruction_error_covers_the_observed_values(X: Array) -> None:
    X[::3, ::2] = np.nan
    model = NMF(3)
    residuals = X - model.fit_transform(X) @ model.components_
    assert model.reconstruction_err_ == pytest.approx(np.sqrt(np.nansum(residuals**2)), 1e-3)


@pytest.mark.parametrize("model", [NMF(2, solver="mu", beta_loss=1), GKBNNMF(2)], ids=repr)
def test_missing_values_are_rejected_without_a_masked_solver(model: NMF, X: Array) -> None:
    model.fit(X)
    X[3, 4] = np.nan
    for method in (model.transform, model.fit):
        with pytest.raises(ValueError, match="contains NaN"):
            method(X)


def test_entirely_missing_matrix_is_rejected() -> None:
    with pytest.raises(ValueError, match="All values"):
        NMF(2).fit(np.full((5, 4), np.nan))


@pytest.mark.parametrize("estimator", [NMF(random_state=0), PCA()], ids=repr)
def test_survey_finds_the_true_rank(estimator: NMF, X: Array) -> None:
    survey = select_rank(estimator, X, ranks=range(2, 9), n_restarts=3)
    assert survey.suggested_rank == 5
    assert_array_equal(survey.ranks, range(2, 9))
    # The noise is uniform from 0 to 0.2, with a standard deviation of 0.058.
    assert 0.055 < survey.held_out_error[3] < 0.1 < survey.held_out_error[2]
    assert survey.components[3].shape == (5, 40)
    assert survey.stability[3] == pytest.approx(survey.component_stability[3].mean())
    assert not hasattr(estimator, "n_features_in_")


def test_survey_chooses_ranks_and_obeys_the_criterion(X: Array) -> None:
    survey = select_rank(NMF(random_state=0), X, n_restarts=2, criterion="stability")
    assert len(survey.ranks) > 3
    assert survey.suggested_rank == survey.ranks[survey.stability.argmax()]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ranks", []),
        ("ranks", [0]),
        ("ranks", range(1, 300)),
        ("n_restarts", 1),
        ("n_restarts", 999),
        ("criterion", "aic"),
    ],
)
def test_invalid_survey_option_is_named(name: str, value: object, X: Array) -> None:
    options: dict[str, Any] = {name: value}
    with pytest.raises(ValueError, match=f"'{name}'"):
        select_rank(NMF(), X, **options)
