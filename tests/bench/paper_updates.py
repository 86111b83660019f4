"""The papers' multiplicative updates in single-precision NumPy, written as a careful user would."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from harness import Floats, time_call
from numpy.typing import NDArray

ITERATIONS = 300
# Holding the factors above this keeps NumPy clear of slow denormal numbers.
FLOOR = np.float32(1e-12)


@dataclass(frozen=True)
class Outcome:
    left: Floats
    codes: Floats
    loop_seconds: float
    #: The method's objective for any such pair of factors, in double precision.
    objective: Callable[[Floats, Floats], float]


def compute_squared_distances(x: Floats) -> Floats:
    centred = x - x.mean(axis=1, keepdims=True)
    norms = (centred * centred).sum(axis=0)
    return np.asarray(np.maximum(norms[:, None] + norms - 2 * centred.T @ centred, 0))


def find_neighbors(distances: Floats, count: int, allowed: NDArray[np.bool_] | bool = True) -> NDArray[np.bool_]:
    usable = np.where(allowed & ~np.eye(len(distances), dtype=bool), distances, np.inf)
    joined = np.zeros(distances.shape, dtype=bool)
    np.put_along_axis(joined, np.argpartition(usable, count, axis=1)[:, :count], True, axis=1)
    joined &= np.isfinite(usable)
    return joined | joined.T


def split_laplacian(joined: NDArray[np.bool_]) -> tuple[scipy.sparse.csr_array, scipy.sparse.csr_array]:
    weights = scipy.sparse.csr_array(joined.astype(np.float32))
    return scipy.sparse.diags_array(weights.sum(axis=1)).tocsr(), weights


def make_graph_nmf_solver(
    x: Floats, rank: int, positive: Floats | None = None, negative: Floats | None = None
) -> Outcome:
    """min |X - W V'|^2 + tr(V' (positive - negative) V), with bases of unit length where there is a penalty."""
    random = np.random.default_rng(1)
    w = random.random((x.shape[0], rank), dtype=np.float32)
    v = random.random((x.shape[1], rank), dtype=np.float32)

    def run_iterations(w: Floats, v: Floats) -> tuple[Floats, Floats]:
        for _ in range(ITERATIONS):
            w = np.maximum(w * (x @ v) / (w @ (v.T @ v)), FLOOR)
            if positive is None or negative is None:
                v = np.maximum(v * (x.T @ w) / (v @ (w.T @ w)), FLOOR)
            else:
                lengths = np.linalg.norm(w, axis=0)
                w, v = w / lengths, v * lengths
                v = np.maximum(v * (x.T @ w + negative @ v) / (v @ (w.T @ w) + positive @ v), FLOOR)
        return w, v

    def compute_objective(w: Floats, h: Floats) -> float:
        codes = h.T.astype(np.float64)
        penalty = 0 if positive is None or negative is None else (codes * ((positive - negative) @ codes)).sum()
        return float(np.square(x - w @ codes.T).sum() + penalty)

    seconds, (w, v) = time_call(lambda: run_iterations(w, v))
    return Outcome(w, v.T, seconds, compute_objective)


def make_gnmf_solver(x: Floats, _: NDArray[np.int64], rank: int) -> Outcome:
    degrees, weights = split_laplacian(find_neighbors(compute_squared_distances(x), 5))
    return make_graph_nmf_solver(x, rank, 0.05 * degrees, 0.05 * weights)


def make_regnmf_solver(x: Floats, _: NDArray[np.int64], rank: int) -> Outcome:
    distances = compute_squared_distances(x)
    joined = find_neighbors(distances, 10)
    weights = joined * np.exp(-distances / distances[joined].mean())
    scales = 1 / np.sqrt(weights.sum(axis=1))
    values, vectors = np.linalg.eigh(np.eye(len(weights), dtype=np.float32) - scales[:, None] * weights * scales)
    exponential = 0.01 * (vectors * np.exp(values)) @ vectors.T
    return make_graph_nmf_solver(x, rank, np.maximum(exponential, 0), np.maximum(-exponential, 0))


def make_dgnmf_solver(x: Floats, labels: NDArray[np.int64], rank: int) -> Outcome:
    distances, same = compute_squared_distances(x), labels[:, None] == labels
    own_degrees, own = split_laplacian(find_neighbors(distances, 4, same))
    rival_degrees, rivals = split_laplacian(find_neighbors(distances, 5, ~same))
    push = 0.003 / float(scipy.sparse.linalg.eigsh(rival_degrees - rivals, 1)[0][0])
    pull = min(0.06 * len(labels) / len(set(labels)), 3)
    return make_graph_nmf_solver(x, rank, pull * own_degrees + push * rivals, pull * own + push * rival_degrees)


def make_wnmf_solver(x: Floats, _: NDArray[np.int64], rank: int) -> Outcome:
    """A weight for each image only scales its column, so the weights' values do not change the work; here all are 1."""
    return make_graph_nmf_solver(x, rank)


def make_gkbnnmf_solver(x: Floats, _: NDArray[np.int64], rank: int) -> Outcome:
    """The three stages from the sample start; the objective is the distance in the kernel's feature space."""
    distances = compute_squared_distances(x)
    n = len(distances)
    kernel = np.exp(-distances / (4 * distances.sum() / (n * (n - 1))))
    values, vectors = np.linalg.eigh(kernel)
    random = np.random.default_rng(1)
    start = random.random((n, rank), dtype=np.float32) * np.float32(0.02 / n)
    start[random.permutation(n)[:rank], np.arange(rank)] += 1

    def run_iterations(s: Floats, a: Floats) -> tuple[Floats, Floats]:
        for _ in range(ITERATIONS):
            s = np.maximum(s * (0.5 + (kernel @ s) / (2 * s @ (s.T @ s))), FLOOR)
        b, h = s.T @ a, a.T / a.sum(axis=1)
        for _ in range(ITERATIONS):
            b = np.maximum(b * (s.T @ h.T) / (b @ (h @ h.T)), FLOOR)
            h = np.maximum(h * (b.T @ s.T) / ((b.T @ b) @ h), FLOOR)
        targets = s @ b
        for _ in range(ITERATIONS):
            a = np.maximum(a * targets / (kernel @ a), FLOOR)
        return a, h

    def compute_objective(a: Floats, h: Floats) -> float:
        rest = np.eye(n) - a.astype(np.float64) @ h
        return float((rest * (kernel @ rest)).sum())

    root = np.maximum((vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T, np.float32(1e-6))
    seconds, (a, h) = time_call(lambda: run_iterations(root, start))
    return Outcome(a, h, seconds, compute_objective)
