"""The rank survey."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone

from facefactor import _core
from facefactor._estimator import ComponentTransformer
from facefactor._inputs import MatrixLike, make_samples, rename_settings_in_errors, require_choice, require_number

# More than the survey accepts, so that it rejects an endless iterable too.
_MAX_RANKS_READ = 10_000


@dataclass(frozen=True)
class RankSurvey:
    """The result of select_rank. Each array and list has an element for each rank; NaN marks a missing measure."""

    suggested_rank: int
    ranks: NDArray[np.int64]
    held_out_error: NDArray[np.float64]
    """The root mean square error of predicting hidden values of X."""
    stability: NDArray[np.float64]
    """The mean correlation of the components with their matches in the other restarts."""
    cophenetic: NDArray[np.float64]
    """The cophenetic correlation of the restarts' consensus matrix."""
    sparseness: NDArray[np.float64]
    """Hoyer's sparseness of the components."""
    components: list[NDArray[np.float32]] = field(repr=False)
    """Those of the restart with the lowest objective."""
    component_stability: list[NDArray[np.float32]] = field(repr=False)
    """The stability of each of them."""


def select_rank(
    estimator: ComponentTransformer,
    X: MatrixLike,
    y: ArrayLike | None = None,
    *,
    ranks: Iterable[int] | None = None,
    n_restarts: int = 10,
    criterion: Literal["held_out_error", "stability", "cophenetic"] | None = None,
) -> RankSurvey:
    """Measures a factorization of X at several ranks, and suggests one.

    Parameters
    ----------
    estimator : NMF or Decomposition
        Gives every parameter except n_components, including random_state and n_jobs. It is not modified.
    X : array-like or sparse matrix of shape (n_samples, n_features)
    y : array-like of shape (n_samples,), optional
        Class labels, for a method that uses them.
    ranks : iterable of int, optional
        By default, a geometric series that suits X.
    n_restarts : int, default=10
        The number of random initializations at each rank, at least 2.
    criterion : {"held_out_error", "stability", "cophenetic"}, optional
        By default, the lowest rank whose held-out error is within a standard error of the best.
    """
    if not isinstance(estimator, ComponentTransformer):
        raise TypeError(f"'estimator' is {estimator!r}, but must be an instance of a facefactor class, such as NMF().")
    require_number("n_restarts", n_restarts, 2, 2**31 - 1, integer=True)
    require_choice("criterion", criterion, (None, "held_out_error", "stability", "cophenetic"))
    values = [] if ranks is None else list(islice(ranks, _MAX_RANKS_READ))
    if ranks is not None and not values:
        raise ValueError("'ranks' is empty, but must be None or hold at least one rank.")
    for rank in values:
        require_number("ranks", rank, 1, integer=True)
    # The memory guard then applies to the highest rank.
    model: ComponentTransformer = clone(estimator).set_params(n_components=max(values, default="auto"))
    matrix, request = model._prepare_survey(X, y)
    request.verbose = False
    with rename_settings_in_errors({"ranks": "rank", "n_restarts": "restarts"}):
        survey = _core.survey_ranks(
            make_samples(matrix), request, list(map(str, values)), n_restarts, (criterion or "").replace("_", "-")
        )
    points = survey["points"]
    measures = ("held_out_error", "stability", "cophenetic", "sparseness")
    return RankSurvey(
        suggested_rank=int(points[survey["suggested_index"]]["rank"]),
        ranks=np.array([point["rank"] for point in points], np.int64),
        components=[point["components"] for point in points],
        component_stability=[point["component_stability"].ravel() for point in points],
        **{name: np.array([point[name] for point in points], np.float64) for name in measures},
    )
