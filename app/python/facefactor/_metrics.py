"""The metrics that scikit-learn lacks."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_array

from facefactor import _core


def compute_cmc(scores: ArrayLike, true_indices: ArrayLike) -> NDArray[np.float64]:
    """The cumulative match characteristic: element k is the rank-(k + 1) accuracy. Ties count against the true class.

    Parameters
    ----------
    scores : array-like of shape (n_probes, n_classes)
        Higher means more similar.
    true_indices : array-like of shape (n_probes,)
        The column of each probe's class, or -1 for a non-mated probe, which is ignored.
    """
    matrix = check_array(scores, dtype=np.float32, order="C", input_name="scores")
    indices = np.asarray(true_indices)
    probe_count, class_count = matrix.shape
    if (
        indices.shape != (probe_count,)
        or indices.dtype.kind not in "iu"
        or not -1 <= indices.min() <= indices.max() < class_count
    ):
        raise ValueError(
            f"'true_indices' must be {probe_count} integers from -1 to {class_count - 1}, but is {indices!r}."
        )
    return np.array(_core.compute_cmc(matrix, indices.tolist()))
