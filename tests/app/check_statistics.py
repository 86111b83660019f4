"""Recomputes an experiment's statistics from scores.npz, with SciPy and scikit-learn. Arguments: DIRECTORY JSON."""

import csv
import json
import sys
from pathlib import Path

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

TOLERANCE = 1e-5


def adjust_holm(p_values: list[float]) -> NDArray[np.float64]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.minimum(1, np.sort(p_values) * np.arange(len(p_values), 0, -1)))
    return adjusted


def run_wilcoxon(first: NDArray[np.float64], second: NDArray[np.float64]) -> float:
    differences = np.round(first - second, 12)
    return float(stats.wilcoxon(differences).pvalue) if differences.any() else 1.0


def check_cell(archive: NpzFile, number: int, row: dict[str, str]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Returns each split's accuracy, and whether each image's first test was correct."""
    scores, labels, splits, images = (archive[f"cell{number}_{name}"] for name in ("scores", "label", "split", "image"))
    predictions = np.nanargmax(scores, axis=1)
    is_correct = predictions == labels
    accuracies = np.array([is_correct[splits == split].mean() for split in np.unique(splits)])
    np.testing.assert_allclose([float(row[f"accuracy_split_{k + 1}"]) for k in range(len(accuracies))], accuracies)
    expected = precision_recall_fscore_support(labels, predictions, average="macro", zero_division=0)[:3]
    actual = [float(row[f"macro_{name}"]) for name in ("precision", "recall", "f1")]
    np.testing.assert_allclose(actual, expected, atol=TOLERANCE)
    np.testing.assert_allclose(float(row["chance_level"]), np.bincount(labels).max() / len(labels), atol=TOLERANCE)
    dataset = archive["cell_datasets"][number - 1]
    names = archive[f"dataset{dataset}_images"][images]
    assert [name.split("/")[0] for name in names] == list(archive[f"dataset{dataset}_classes"][labels])
    return accuracies, is_correct[np.unique(images, return_index=True)[1]]


def check_paired_tests(archive: NpzFile, rows: list[dict[str, str]], dataset: str) -> list[float]:
    """Returns each method's mean accuracy on `dataset`."""
    cells = [(row, *check_cell(archive, k, row)) for k, row in enumerate(rows, 1) if row["dataset"] == dataset]
    ((_, reference_accuracies, reference_correct),) = (cell for cell in cells if not cell[0]["against"])
    others = [cell for cell in cells if cell[0]["against"]]
    expected: dict[str, list[float]] = {"wilcoxon": [], "mcnemar": []}
    for _, accuracies, is_correct in others:
        expected["wilcoxon"].append(run_wilcoxon(accuracies, reference_accuracies))
        wins, losses = int((is_correct & ~reference_correct).sum()), int((~is_correct & reference_correct).sum())
        expected["mcnemar"].append(stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1.0)
    expected["t"] = [float(row["p_t"]) for row, _, _ in others]
    for name, p_values in expected.items():
        np.testing.assert_allclose([float(row[f"p_{name}"]) for row, _, _ in others], p_values, rtol=1e-4)
        adjusted = [float(row[f"p_{name}_holm"]) for row, _, _ in others]
        np.testing.assert_allclose(adjusted, adjust_holm(p_values), rtol=1e-4)
    return [float(accuracies.mean()) for _, accuracies, _ in cells]


def main(directory: Path, report_path: Path) -> None:
    with (directory / "results.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    report = json.loads(report_path.read_text(encoding="utf-8"))
    archive = np.load(directory / "scores.npz")
    means = np.round([check_paired_tests(archive, rows, dataset["name"]) for dataset in report["datasets"]], 12)
    (friedman,) = report["friedman"]
    np.testing.assert_allclose([friedman["statistic"], friedman["p"]], stats.friedmanchisquare(*means.T))
    methods = friedman["methods"]
    np.testing.assert_allclose([method["mean_rank"] for method in methods], stats.rankdata(-means, axis=1).mean(axis=0))
    reference = [method["method"] for method in methods].index(friedman["against"])
    for index, method in enumerate(methods):
        if index != reference:
            np.testing.assert_allclose(method["wilcoxon"]["p"], run_wilcoxon(means[:, index], means[:, reference]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
