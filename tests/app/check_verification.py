"""Checks the metrics of `verify` on feature vectors against scikit-learn and SciPy. Usage: CLI"""

import csv
import json
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_equal
from scipy.optimize import brentq
from scipy.stats import sem
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.metrics.pairwise import cosine_similarity

FOLD_COUNT = 5
RATES = (0.1, 0.03, 0.001)

generator = np.random.default_rng(0)
people = np.repeat(np.arange(30), 5)
features = generator.normal(size=(30, 12))[people] + generator.normal(size=(150, 12))
names = [f"{person}/{index}.jpg" for index, person in enumerate(people)]
np.savez("features.npz", embeddings=features, labels=people, images=names)
pairs = generator.permutation(list(combinations(range(150), 2)))[:6000]
folds = np.arange(len(pairs)) % FOLD_COUNT
rows = [f"{names[first]},{names[second]},{fold}\n" for (first, second), fold in zip(pairs, folds, strict=True)]
Path("pairs.csv").write_text("a,b,fold\n" + "".join(rows))

options = ["--features", "--pairs", "pairs.csv", "--csv", "scores.csv", "--far", ",".join(map(str, RATES)), "--json"]
report = json.loads(subprocess.check_output([sys.argv[1], "verify", "features.npz", *options]))
with Path("scores.csv").open() as file:
    table = list(csv.DictReader(file))
mated = np.array([int(row["mated"]) for row in table])
scores = np.array([float(row["score"]) for row in table])

assert_equal(mated, people[pairs[:, 0]] == people[pairs[:, 1]])
assert_allclose(scores, cosine_similarity(features)[pairs[:, 0], pairs[:, 1]], atol=1e-5)
assert_allclose(report["auc"], roc_auc_score(mated, scores), atol=1e-9)
false_rates, true_rates, _ = roc_curve(mated, scores, drop_intermediate=False)
for rate in RATES:
    assert_allclose(report["tar_at_far"][str(rate)], true_rates[false_rates <= rate].max(), atol=1e-9)
equal_rate = brentq(lambda rate: 1 - rate - np.interp(rate, false_rates, true_rates), 0, 1)
assert_allclose(report["equal_error_rate"], equal_rate, atol=1e-6)
for false_rate, true_rate in report["roc"]:
    assert_allclose(np.hypot(false_rates - false_rate, true_rates - true_rate).min(), 0, atol=1e-9)

accuracies = []
for fold in range(FOLD_COUNT):
    training = folds != fold
    distinct = np.unique(scores[training])
    thresholds = (distinct[1:] + distinct[:-1]) / 2
    threshold = thresholds[((scores[training] > thresholds[:, None]) == mated[training]).sum(axis=1).argmax()]
    accuracies.append(((scores[~training] > threshold) == mated[~training]).mean())
assert_allclose(report["accuracies"], accuracies, atol=1e-9)
assert_allclose(report["accuracy_standard_error"], sem(accuracies), atol=1e-9)
