"""Times the training of `pca`, `kpca` and `lda` beside the fastest of scikit-learn's solvers and OpenCV."""

import argparse
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from harness import (
    CLI,
    COIL,
    ORL_FULL,
    ORL_SMALL,
    YALE_B,
    Floats,
    format_settings,
    load_inputs,
    print_header,
    print_row,
    time_call,
    train,
)
from numpy.typing import NDArray
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

CASES = [(ORL_SMALL, 40), (ORL_FULL, 40), (ORL_FULL, 150), (COIL, 20), (YALE_B, 100)]
REPEATS = 3


def make_scikit_learn_fits(
    method: str, x: Floats, labels: NDArray[np.int64], rank: int
) -> dict[str, Callable[[], object]]:
    samples = np.ascontiguousarray(x.T)
    # The covariance matrix of large images takes minutes, and never wins.
    covariance_is_small = x.shape[0] < 2000
    if method == "pca":
        solvers = ["randomized", "arpack"] + ["covariance_eigh"] * covariance_is_small
        return {solver: partial(PCA(rank, svd_solver=solver).fit_transform, samples) for solver in solvers}
    if method == "kpca":
        kernel_pca = partial(KernelPCA, rank, kernel="rbf", gamma=1 / (2 * samples.var(axis=0).sum()))
        solvers = ["dense", "randomized", "arpack"]
        return {solver: partial(kernel_pca(eigen_solver=solver).fit_transform, samples) for solver in solvers}
    estimators = {"svd": LinearDiscriminantAnalysis()}
    if covariance_is_small:
        estimators["eigen"] = LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.5)
    return {name: partial(estimator.fit_transform, samples, labels) for name, estimator in estimators.items()}


def time_opencv(method: str, x: Floats, labels: NDArray[np.int64], rank: int, limit: float) -> float:
    """Infinite if it takes longer than `limit`, when it cannot be the fastest."""
    with tempfile.NamedTemporaryFile() as file:
        np.vstack([labels, x]).T.astype(np.float32).tofile(file.name)
        words = [CLI.with_name("opencv_subspace_bench"), method, file.name, *x.shape, rank]
        try:
            return float(subprocess.check_output([str(word) for word in words], timeout=limit + 1))
        except subprocess.TimeoutExpired:
            return float("inf")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", default="pca,kpca,lda")
    warnings.simplefilter("ignore")
    print_header("Method", "Data", "Rank", "Fastest peer", "Its time", "FaceFactor", "Ratio")
    for method in parser.parse_args().methods.split(","):
        for data, rank in CASES:
            if method == "lda" and rank == 150:
                continue
            x, labels = load_inputs(data)
            rank = len(set(labels)) - 1 if method == "lda" else rank
            fits = make_scikit_learn_fits(method, x, labels, rank)
            peers = {
                f"scikit-learn {name}": min(time_call(fit)[0] for _ in range(REPEATS)) for name, fit in fits.items()
            }
            if method != "kpca":
                peers["OpenCV"] = time_opencv(method, x, labels, rank, min(peers.values()))
            # Every image is a landmark, as it is for the peer.
            options = format_settings(rank=rank) + (format_settings(landmarks=x.shape[1]) if method == "kpca" else [])
            ours = min(train(data, method, *options).seconds for _ in range(REPEATS))
            seconds, name = min((seconds, name) for name, seconds in peers.items())
            shape = f"{data} {x.shape[0]} x {x.shape[1]}"
            print_row(f"`{method}`", shape, rank, name, f"{seconds:.3f} s", f"{ours:.3f} s", f"{seconds / ours:.1f}")


if __name__ == "__main__":
    main()
