"""Recomputes the scores in the JSON file of `cluster`, for a directory per person, with SciPy and scikit-learn."""

import json
import sys
from pathlib import Path

from numpy.testing import assert_allclose
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix


def main() -> None:
    report = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    people = [Path(name).parent.name for name in report["images"]]
    groups = report["assignments"]
    counts = contingency_matrix(people, groups)
    assert_allclose(report["accuracy"], counts[linear_sum_assignment(counts, maximize=True)].sum() / len(groups))
    assert_allclose(report["nmi"], normalized_mutual_info_score(people, groups, average_method="max"))
    assert_allclose(report["ari"], adjusted_rand_score(people, groups))


if __name__ == "__main__":
    main()
