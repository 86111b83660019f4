"""The contract of every factorization with scikit-learn."""

import inspect
import pickle
from typing import Any

import numpy as np
import pytest
import sklearn.decomposition
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import check_estimator

import facefactor
from facefactor import NMF, _core, decomposition

Array = NDArray[Any]
CLASSES = [getattr(facefactor, name) for name in decomposition.__all__]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(scope="module")
def digits() -> tuple[Array, Array]:
    X, y = load_digits(n_class=5, return_X_y=True)
    return X[:150] / 16, y[:150]


def test_every_descriptor_has_a_documented_class() -> None:
    assert {"NMF", "GKBNNMF", "REGNMF", "DGNMF", "SWNMF", "ProjectiveNMF", "PCA"} <= set(decomposition.__all__)
    for method, estimator_class in zip(_core.describe_methods(), CLASSES, strict=True):
        names = list(inspect.signature(estimator_class).parameters)
        assert names[0] == "n_components"
        assert all(f"{name} : " in estimator_class.__doc__ for name in names)
        assert method["citation"] in " ".join(estimator_class.__doc__.split())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator", [*(cls() for cls in CLASSES), NMF(solver="mu", beta_loss="kullback-leibler")], ids=repr
)
def test_check_estimator_passes(estimator: object) -> None:
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] not in ("passed", "skipped")] == []


@pytest.mark.parametrize("estimator_class", CLASSES)
def test_grid_search_classifies_digits_and_pickles(estimator_class: type, digits: tuple[Array, Array]) -> None:
    pipeline = Pipeline([("features", estimator_class(random_state=0)), ("classifier", KNeighborsClassifier(1))])
    search = GridSearchCV(pipeline, {"features__n_components": [1, 4]}, cv=2, error_score="raise").fit(*digits)
    assert search.best_params_ == {"features__n_components": 4}
    assert search.best_score_ > 0.6
    fitted = search.best_estimator_[0]
    assert fitted.components_.shape == (4, 64)
    assert len(fitted.get_feature_names_out()) == 4
    assert_array_equal(pickle.loads(pickle.dumps(fitted)).transform(digits[0]), fitted.transform(digits[0]))


@pytest.mark.parametrize("name", ["GNMF", "REGNMF", "DGNMF", "SWNMF", "WNMF", "MLNMF"])
def test_codes_are_non_negative_and_reconstruct(name: str, X: Array) -> None:
    model = getattr(facefactor, name)(8, random_state=0)
    codes = model.fit_transform(X, X[:, 0] > np.median(X[:, 0]))
    assert codes.min() >= 0
    assert np.linalg.norm(X - codes @ model.components_) < 0.25 * np.linalg.norm(X)
    assert_allclose(model.inverse_transform(codes), codes @ model.components_)
    assert_array_equal(model.factors_["W"], model.components_.T)


def test_pca_equals_scikit_learns(X: Array) -> None:
    ours, reference = decomposition.PCA(3), sklearn.decomposition.PCA(3)
    assert_allclose(np.abs(ours.fit_transform(X)), np.abs(reference.fit_transform(X)), atol=2e-3)
    assert_allclose(
        ours.inverse_transform(ours.transform(X)), reference.inverse_transform(reference.transform(X)), atol=2e-3
    )


def test_kernel_parameters_reach_the_fit(X: Array) -> None:
    ours = decomposition.KPCA(3, kernel="polynomial", kernel_degree=3, kernel_offset=1).fit(X / 20)
    reference = sklearn.decomposition.KernelPCA(3, kernel="poly", degree=3, gamma=1, coef0=1).fit(X / 20)
    for column, expected in zip(ours.transform(X / 20).T, reference.transform(X / 20).T, strict=True):
        assert abs(np.corrcoef(column, expected)[0, 1]) > 0.9999
    assert not hasattr(ours, "inverse_transform")


def test_features_do_not_depend_on_the_sample_order(X: Array) -> None:
    model = decomposition.KPCA(3).fit(X[:50])
    order = np.random.default_rng(0).permutation(len(X))
    assert_array_equal(model.transform(X[order]), model.transform(X)[order])


def test_self_representation_graph_takes_an_image_shape(X: Array) -> None:
    """Only images have gradient features."""
    images = np.tile(X, 4)
    models = [
        decomposition.GNMF(3, graph="self-representation", image_shape=shape, random_state=0)
        for shape in (None, (10, 16))
    ]
    assert not np.allclose(*(model.fit(images).codes_ for model in models))


def test_zero_loss_weight_ignores_an_outlier(X: Array) -> None:
    outlier = np.zeros(X.shape[1])
    outlier[0] = 500
    data, weights = np.vstack([X, outlier]), np.append(np.ones(len(X)), 0)
    model = decomposition.WNMF(5, image_weights="user", random_state=0)
    errors = [
        np.linalg.norm(X - model.fit(data, loss_weights=w).transform(X) @ model.components_) for w in (weights, None)
    ]
    assert errors[0] < 0.5 * errors[1]


def test_oval_mask_follows_image_shape(X: Array) -> None:
    model = decomposition.WNMF(2, mask="oval", image_shape=(4, 10), random_state=0).fit(X)
    rows, columns = np.meshgrid((np.arange(4) + 0.5) / 2 - 1, (np.arange(10) + 0.5) / 5 - 1, indexing="ij")
    assert_allclose(model.factors_["pixel_weights"].reshape(4, 10), 1 / (1 + (rows**2 + columns**2) ** 4), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("GNMF", {"n_neighbors": 0}, "'n_neighbors' is '0', but must be"),
        ("GNMF", {"projection": "robust"}, "'projection' is 'robust'"),
        ("GKBNNMF", {"kernel": "cubic"}, "no kernel 'cubic'"),
        ("PCA", {"n_components": 41}, "'n_components' is 41, but must be at most 40"),
        ("SWNMF", {"mask": "oval"}, "needs 'image_shape'"),
        ("SWNMF", {"image_shape": (5, 5)}, "'image_shape' is .* 40 features"),
        ("DGNMF", {}, "requires y"),
        ("LNMF", {"n_jobs": 0}, "'n_jobs' is 0"),
    ],
)
def test_invalid_parameter_is_named(name: str, parameters: dict[str, object], message: str, X: Array) -> None:
    with pytest.raises(ValueError, match=message):
        getattr(facefactor, name)(**parameters).fit(X)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator_class", CLASSES)
def test_degenerate_input_gives_finite_features_or_value_error(estimator_class: type) -> None:
    random = np.random.default_rng(0)
    matrices = [np.zeros((4, 3)), np.ones((4, 3)), np.eye(4), random.random((2, 1)), 1e30 * random.random((4, 3))]
    for matrix in matrices:
        for rank in ("auto", 1, 7):
            try:
                features = estimator_class(rank, random_state=0).fit_transform(matrix, np.arange(len(matrix)) % 2)
            except ValueError:
                continue
            assert len(features) == len(matrix)
            assert np.isfinite(features).all()
