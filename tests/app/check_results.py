"""Recomputes the figures of the given result directory from its Bob score files, with SciPy and scikit-learn."""

import csv
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.io import loadmat
from sklearn.metrics import roc_curve

TEST_PER_TRAINING = 2


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def compute_accuracy(claims: list[dict[str, str]]) -> float:
    best = {claim["probe_key"]: claim for claim in sorted(claims, key=lambda claim: float(claim["score"]))}
    return float(np.mean([claim["probe_subject_id"] == claim["bio_ref_subject_id"] for claim in best.values()]))


def compute_equal_error_rate(claims: list[dict[str, str]]) -> float:
    is_genuine = [claim["probe_subject_id"] == claim["bio_ref_subject_id"] for claim in claims]
    false_accepts, true_accepts, _ = roc_curve(is_genuine, [float(claim["score"]) for claim in claims])
    return float(np.interp(0, false_accepts + true_accepts - 1, false_accepts))


def compute_corrected_p(differences: NDArray[np.float64]) -> float:
    splits = len(differences)
    t = differences.mean() / np.sqrt(differences.var(ddof=1) * (1 / splits + TEST_PER_TRAINING))
    return float(2 * stats.t.sf(abs(t), splits - 1))


def main(directory: Path) -> None:
    cells = read_rows(directory / "results.csv")
    accuracies = []
    for number, cell in enumerate(cells, 1):
        splits = [read_rows(path) for path in sorted(directory.glob(f"scores/cell{number}-split*.csv"))]
        claims = [claim for split in splits for claim in split]
        assert {claim["bio_ref_subject_id"] for claim in claims} == {"'=1+1", "<b>", "a_b&c"}
        accuracies.append(np.array([compute_accuracy(split) for split in splits]))
        np.testing.assert_allclose(
            [float(cell[name]) for name in ("accuracy_mean", "accuracy_std", "equal_error_rate")],
            [accuracies[-1].mean(), accuracies[-1].std(ddof=1), compute_equal_error_rate(claims)],
            atol=1e-5,
        )
        factors = loadmat(directory / f"factors/cell{number}.mat", simplify_cells=True)
        assert set(factors["people"]) == {"=1+1", "<b>", "a_b&c"}
        assert {f"{key}={cell[key]}" for key in ("fingerprint", "seed", "version", "rank")} <= set(factors["settings"])

    best = {cell["rank"]: found for cell, found in zip(cells, accuracies, strict=True) if not cell["p_against_best"]}
    for cell, found in zip(cells, accuracies, strict=True):
        if cell["p_against_best"] and (differences := found - best[cell["rank"]]).any():
            np.testing.assert_allclose(float(cell["p_against_best"]), compute_corrected_p(differences), atol=1e-5)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
