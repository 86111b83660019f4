"""Clustering at the defaults, and `cluster --method gnmf` against the published updates with scikit-learn's k-means."""

import argparse
from functools import partial
from statistics import mean

import numpy as np
import paper_updates
import scipy.io
from harness import COIL, ORL_FULL, YALE, YALE_B, Data, print_header, print_row, run_cli, time_call
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score

CASES = [(COIL, 20), (ORL_FULL, 40), (Data("mat/ORL_32x32.mat"), 40), (YALE, 15), (YALE_B, 38)]
SEEDS = range(1, 6)


def measure_scores(data: Data, *options: object) -> str:
    reports = [run_cli("cluster", data.get_path(), *options, "--seed", seed) for seed in SEEDS]
    return " / ".join(f"{100 * mean(report[key] for report in reports):.1f}" for key in ("nmi", "accuracy", "ari"))


def fit_published_gnmf(data: Data, groups: int) -> float:
    """From the file to the groups, with the paper's weight and number of iterations; gives the NMI."""
    file = scipy.io.loadmat(data.get_path())
    x = file["X"].T.astype(np.float32)
    degrees, weights = paper_updates.split_laplacian(
        paper_updates.find_neighbors(paper_updates.compute_squared_distances(x), 5)
    )
    random = np.random.default_rng(1)
    w, v = (random.random((side, groups), dtype=np.float32) for side in x.shape)
    lengths = np.linalg.norm(w, axis=0)
    w, v = w / lengths, v * lengths
    for _ in range(100):
        w = np.maximum(w * (x @ v) / (w @ (v.T @ v)), paper_updates.FLOOR)
        v = np.maximum(v * (x.T @ w + 100 * (weights @ v)) / (v @ (w.T @ w) + 100 * (degrees @ v)), paper_updates.FLOOR)
    found = KMeans(groups, n_init=10, random_state=1).fit_predict(v * np.linalg.norm(w, axis=0))
    return float(normalized_mutual_info_score(file["Y"].ravel(), found, average_method="max"))


def print_scores() -> None:
    print_header("NMI / accuracy / ARI", *(data.path for data, _ in CASES))
    for method in ["none", "nmf", "gnmf", "regnmf", "rmnmf", "auto"]:
        print_row(
            f"`{method}`", *(measure_scores(data, "--method", method, "--clusters", groups) for data, groups in CASES)
        )
    for method in ["gnmf", "regnmf", "rmnmf"]:
        options = ("--method", method, "--set", "graph=self-representation")
        print_row(
            f"`{method}`, self-representation", *(measure_scores(data, *options, "--clusters", k) for data, k in CASES)
        )
    print_row("`auto`, not told the number", *(measure_scores(data) for data, _ in CASES))


def print_speed() -> None:
    print_header("COIL-20, from the file", "Seconds", "NMI")
    ours = partial(run_cli, "cluster", COIL.get_path(), "--method", "gnmf", "--clusters", 20)
    for name, work in [("Ours", lambda: ours()["nmi"]), ("NumPy", lambda: fit_published_gnmf(COIL, 20))]:
        seconds, nmi = min(time_call(work) for _ in range(5))
        print_row(name, f"{seconds:.3f}", f"{100 * nmi:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["scores", "speed"])
    part = parser.parse_args().part
    if part != "speed":
        print_scores()
    if part != "scores":
        print_speed()


if __name__ == "__main__":
    main()
