"""Times the Python package's NMF against scikit-learn's, on the same threads: fit_transform and transform."""

import argparse
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
import scipy.special
import sklearn.decomposition
from harness import YALE_B, Floats, print_header, print_row, time_call

sys.path.insert(0, str(Path(__file__).parents[2] / "build/app/python/package"))
import facefactor

DIVERGENCE = {"solver": "mu", "beta_loss": "kullback-leibler"}


def make_counts(random: np.random.Generator) -> Floats:
    """Poisson counts of 25 topics, mostly zero."""
    rates = random.gamma(0.3, size=(3000, 25)) @ random.gamma(0.1, size=(25, 1500))
    return random.poisson(0.5 * rates).astype(np.float64)


def make_sparse_counts(random: np.random.Generator) -> Floats:
    """Poisson counts of 25 topics that barely overlap, on which scikit-learn converges in few iterations."""
    weights = random.gamma(1, size=(3000, 25)) * (random.random((3000, 25)) < 0.12)
    topics = random.gamma(1, size=(25, 1500)) * (random.random((25, 1500)) < 0.06)
    return random.poisson(weights @ topics).astype(np.float64)


def make_spectra(random: np.random.Generator) -> Floats:
    """Magnitude spectra of 30 harmonic notes that start and decay at random, with multiplicative noise."""
    bins, partials = np.arange(513), np.arange(1, 13)[:, None, None]
    fundamentals = 12 * 2 ** (np.arange(30)[:, None] / 12)
    notes = (np.exp(-0.5 * ((bins - partials * fundamentals) / 2) ** 2) / partials).sum(axis=0)
    onsets = random.gamma(2, size=(30, 4000)) * (random.random((30, 4000)) < 0.01)
    gains = np.array([np.convolve(row, 0.9 ** np.arange(60))[:4000] for row in onsets])
    return np.asarray((gains.T @ notes + 0.01) * random.gamma(20, 1 / 20, (4000, 513)))


def load_faces(random: np.random.Generator) -> Floats:
    return np.asarray(random.permutation(scipy.io.loadmat(YALE_B.get_path())["fea"]) / 255)


CASES: dict[str, tuple[Callable[[np.random.Generator], Floats], int, dict[str, Any]]] = {
    "counts": (make_counts, 25, {}),
    "sparse-counts": (make_sparse_counts, 25, {}),
    "csr-counts": (make_sparse_counts, 25, {}),
    "spectra": (make_spectra, 30, {}),
    "small": (lambda random: random.random((100, 50)), 5, {}),
    "faces": (load_faces, 40, {}),
    "counts-kl": (make_counts, 25, DIVERGENCE),
}


def compute_error(X: Floats, codes: Floats, components: Floats, options: dict[str, Any]) -> float:
    """NMF.relative_error_, in double precision."""
    X, product = X.astype(np.float64), codes.astype(np.float64) @ components
    if options:
        return float(np.sqrt(2 * scipy.special.kl_div(X, np.maximum(product, 1e-12)).sum() / X.sum()))
    return float(np.linalg.norm(X - product) / np.linalg.norm(X))


def measure(function: Callable[[], Floats], repeats: int) -> tuple[float, Floats]:
    """The median time of up to `repeats` calls within two seconds, and the result."""
    time.sleep(0.2)  # Lets the other library's threads stop spinning.
    runs = [time_call(function)]
    while len(runs) < repeats and sum(seconds for seconds, _ in runs) < 2:
        runs.append(time_call(function))
    return statistics.median(seconds for seconds, _ in runs), runs[0][1]


def compare_case(name: str, dtype: str, seed: int, repeats: int) -> None:
    make_matrix, rank, options = CASES[name]
    X = make_matrix(np.random.default_rng(seed)).astype(dtype)
    data = scipy.sparse.csr_array(X) if name.startswith("csr") else X

    def print_comparison(call: str, peer_seconds: float, peer_error: float, seconds: float, error: float) -> None:
        times = f"{1e3 * peer_seconds:.1f} ms", f"{1e3 * seconds:.2f} ms", f"{peer_seconds / seconds:.1f}"
        print_row(name, f"{X.shape[0]} x {X.shape[1]}, rank {rank}", call, *times, f"{error / peer_error:.5f}")

    peer = sklearn.decomposition.NMF(rank, random_state=seed, **options)
    peer_seconds, codes = measure(partial(peer.fit_transform, data), repeats)
    peer_error = compute_error(X, codes, peer.components_, options)
    for call, target in (("fit_transform", 0), ("fit_transform to its error", peer_error * (1 + 1e-4))):
        if target > 1:  # The relative divergence can exceed the limit of target_error.
            continue
        model = facefactor.NMF(rank, random_state=seed, target_error=target, **options)
        seconds, codes = measure(partial(model.fit_transform, data), repeats)
        print_comparison(call, peer_seconds, peer_error, seconds, compute_error(X, codes, model.components_, options))

    model = facefactor.NMF(rank, **options)
    model.components_, model.n_features_in_ = peer.components_, X.shape[1]
    peer_seconds, peer_codes = measure(partial(peer.transform, data), repeats)
    seconds, codes = measure(partial(model.transform, data), repeats)
    peer_error, error = (compute_error(X, result, peer.components_, options) for result in (peer_codes, codes))
    print_comparison("transform", peer_seconds, peer_error, seconds, error)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", choices=list(CASES))
    parser.add_argument("--dtype", choices=["float64", "float32"], default="float64")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", sklearn.exceptions.ConvergenceWarning)
    print_header("Data", "Shape", "Call", f"scikit-learn {sklearn.__version__}", "Ours", "Ratio", "Our error / theirs")
    for name in arguments.cases or CASES:
        compare_case(name, arguments.dtype, arguments.seed, arguments.repeats)


if __name__ == "__main__":
    main()
