"""NMF with a weight on the size of the factors. Settings: rank and weight."""

import sys

import numpy as np
from scipy.io import loadmat, savemat

given = {"rank": np.array(20), "weight": np.array(0.1)} | loadmat(sys.argv[1])  # A number arrives as a 1 x 1 matrix.
x, rank, weight = given["train"], int(given["rank"].item()), given["weight"].item()
random = np.random.default_rng(int(given["seed"].item()))
w, h, objective = random.random((x.shape[0], rank)), random.random((rank, x.shape[1])), []
for _ in range(200):
    h *= w.T @ x / (w.T @ w @ h + weight * h + 1e-9)
    w *= x @ h.T / (w @ (h @ h.T) + weight * w + 1e-9)
    objective.append(np.sum((x - w @ h) ** 2) + weight * (np.sum(w**2) + np.sum(h**2)))
code = np.linalg.solve(w.T @ w + weight * np.eye(rank), w.T)
features = {"train_features": code @ x, "test_features": code @ given["test"]}
savemat(sys.argv[2], features | {"W": w, "H": h, "objective": objective})
