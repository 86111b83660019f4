"""Times GKBNNMF's tables 3 and 4 against a plain NumPy script of the same experiment, on the same threads.

The script reads the recipes for its ranks, kernels and iteration counts. It works in NumPy's default double precision,
on whole batches of images, and runs each noise level as an experiment of its own unless given --share-fits.
"""

import argparse
import os
import tempfile
import time
import tomllib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from harness import run_cli
from numpy.typing import NDArray
from PIL import Image

RECIPES = [Path(f"resources/recipes/gkbnnmf-table{number}.toml") for number in (3, 4)]
PEOPLE, IMAGES_EACH = 40, 10
DB2 = [-0.12940952255126037, 0.22414386804201339, 0.83651630373780794, 0.48296291314453416]
TINY = 1e-12

Array = NDArray[np.float64]
Settings = dict[str, Any]
Projector = Callable[[Array], Array]
Accuracies = dict[str, list[float]]

rng = np.random.default_rng(1)


def make_low_pass(size: int) -> Array:
    padded = np.pad(np.eye(size), ((3, 3), (0, 0)), mode="symmetric")
    return np.array([DB2[::-1] @ padded[start : start + 4] for start in range(1, size + 3, 2)])


def apply_wavelet(images: Array) -> Array:
    for _ in range(2):
        images = make_low_pass(images.shape[1]) @ images @ make_low_pass(images.shape[2]).T
    return np.maximum(images, 0).reshape(len(images), -1).T


def add_noise(images: Array, noise: str) -> Array:
    kind, variance = noise.split(":")
    if kind == "gaussian":
        return np.clip(images + rng.normal(0, float(variance) ** 0.5, images.shape), 0, 1)
    reach = (3 * float(variance)) ** 0.5
    return np.clip(images * rng.uniform(1 - reach, 1 + reach, images.shape), 0, 1)


def compute_rbf_kernel(a: Array, b: Array, width: float) -> Array:
    return np.asarray(np.exp((2 * (a.T @ b) - (a * a).sum(0)[:, None] - (b * b).sum(0)) / width))


def invert_with_ridge(gram: Array, share: float) -> Array:
    return np.asarray(np.linalg.inv(gram + share * gram.diagonal().mean() * np.eye(len(gram))))


def invert_with_damping(m: Array, damping: float) -> Array:
    return m.T @ invert_with_ridge(m @ m.T, damping**2)


def compute_kernel_root(k: Array) -> Array:
    values, vectors = np.linalg.eigh(k)
    return np.asarray(np.maximum(vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T, TINY))


def run_multiplicative_updates(x: Array, w: Array, h: Array, iterations: int) -> Array:
    for _ in range(iterations):
        w *= x @ h.T / (w @ (h @ h.T) + TINY)
        h *= w.T @ x / (w.T @ w @ h + TINY)
    return np.asarray(w / np.linalg.norm(w, axis=0))


def initialize_randomly(x: Array, rank: int) -> tuple[Array, Array]:
    return 2 * x.mean() * rng.random((len(x), rank)), 2 / rank * rng.random((rank, x.shape[1]))


def fit_kpca(x: Array, settings: Settings) -> Projector:
    k = compute_rbf_kernel(x, x, settings["kernel.t"])
    centring = np.eye(len(k)) - 1 / len(k)
    values, vectors = np.linalg.eigh(centring @ k @ centring)
    a = vectors[:, -settings["rank"] :] / np.sqrt(values[-settings["rank"] :])
    return lambda y: a.T @ compute_rbf_kernel(x, y, settings["kernel.t"])


def fit_nmf(x: Array, settings: Settings) -> Projector:
    w = run_multiplicative_updates(x, *initialize_randomly(x, settings["rank"]), settings["iterations"])
    inverse = invert_with_ridge(w.T @ w, 1e-4) @ w.T
    return lambda y: inverse @ y


def fit_pnmf(x: Array, settings: Settings) -> Projector:
    degree = settings["kernel.degree"]
    w, h = initialize_randomly(x, settings["rank"])
    for _ in range(settings["iterations"]):
        wx, ww = w.T @ x, w.T @ w
        h *= wx**degree / (ww**degree @ h + TINY)
        w *= np.sqrt(x @ (wx ** (degree - 1) * h).T / (w @ (ww ** (degree - 1) * (h @ h.T)) + TINY))
    w /= np.linalg.norm(w, axis=0)
    inverse = invert_with_ridge((w.T @ w) ** degree, 1e-4)
    return lambda y: inverse @ (w.T @ y) ** degree


def fit_knmf_rbf(x: Array, settings: Settings) -> Projector:
    width = settings["kernel.t"]
    w, h = initialize_randomly(x, settings["rank"])
    for _ in range(settings["iterations"]):
        kwx, kww = compute_rbf_kernel(w, x, width), compute_rbf_kernel(w, w, width)
        h *= kwx / (kww @ h + TINY)
        p, q = (h * kwx).T, h @ h.T * kww
        w *= (x @ p + w * q.sum(0)) / (w @ q + w * p.sum(0) + TINY)
    inverse = invert_with_ridge(compute_rbf_kernel(w, w, width), 1e-4)
    return lambda y: inverse @ compute_rbf_kernel(w, y, width)


def fit_fknmf(x: Array, settings: Settings) -> Projector:
    k = compute_rbf_kernel(x, x, settings["kernel.t"])
    root = compute_kernel_root(k)
    b = run_multiplicative_updates(root, *initialize_randomly(root, settings["rank"]), settings["iterations"])
    inverse = invert_with_damping(invert_with_damping(root, 1e-3) @ b, 1e-3) @ invert_with_damping(k, 1e-4)
    return lambda y: inverse @ compute_rbf_kernel(x, y, settings["kernel.t"])


def fit_gkbnnmf(x: Array, settings: Settings) -> Projector:
    iterations, rank = 300, settings["rank"]
    k = compute_rbf_kernel(x, x, settings["kernel.t"])
    s = compute_kernel_root(k)
    for _ in range(iterations):
        s *= 0.5 + k @ s / (2 * s @ s.T @ s)
    if settings.get("init") == "samples":
        a = np.eye(len(k))[:, np.arange(rank) % len(k)] + 0.02 / len(k) * rng.random((len(k), rank))
        b = run_multiplicative_updates(s.T, s.T @ a, a.T / a.sum(1), iterations)
    else:
        a = rng.random((len(k), rank))
        b = run_multiplicative_updates(s.T, *initialize_randomly(s.T, rank), iterations)
    for _ in range(iterations):
        a *= s @ b / (k @ a + TINY)
    inverse = invert_with_damping(k @ a, 1e-4)
    return lambda y: inverse @ compute_rbf_kernel(x, y, settings["kernel.t"])


FITS = {
    "kpca": fit_kpca,
    "nmf": fit_nmf,
    "pnmf": fit_pnmf,
    "knmf-rbf": fit_knmf_rbf,
    "fknmf": fit_fknmf,
    "gkbnnmf": fit_gkbnnmf,
}


def score_nearest_mean(gallery: Array, probes: Array) -> float:
    means = gallery.reshape(len(gallery), PEOPLE, -1).mean(2)
    predicted = (2 * (means.T @ probes) - (means * means).sum(0)[:, None]).argmax(0)
    return float(np.mean(predicted == np.arange(PEOPLE).repeat(probes.shape[1] // PEOPLE)))


def time_numpy(orl: Path, repeats: int, shares_fits: bool) -> Accuracies:
    paths = [orl / f"s{person + 1}/{image + 1}.pgm" for person in range(PEOPLE) for image in range(IMAGES_EACH)]
    faces = np.array([np.asarray(Image.open(path)) for path in paths]) / 255
    found: Accuracies = defaultdict(list)
    for recipe in (tomllib.loads(path.read_text(encoding="utf-8")) for path in RECIPES):
        noises = recipe["sweep"][0]["values"]
        for _ in range(repeats):
            order = rng.permuted(np.arange(len(faces)).reshape(PEOPLE, -1), axis=1)
            train, test = np.hsplit(order, [recipe["protocol"]["train-per-person"]])
            for levels in [noises] if shares_fits else [[noise] for noise in noises]:
                x = apply_wavelet(faces[train.ravel()])
                probes = [apply_wavelet(add_noise(faces[test.ravel()], noise)) for noise in levels]
                for method in recipe["method"]:
                    project = FITS[method["id"]](x, recipe["common"]["set"] | method["set"])
                    gallery = project(x)
                    found[method["label"]] += [score_nearest_mean(gallery, project(y)) for y in probes]
    return found


def time_facefactor(orl: Path, repeats: int) -> Accuracies:
    found: Accuracies = defaultdict(list)
    with tempfile.TemporaryDirectory() as directory:
        for recipe in RECIPES:
            file = Path(directory) / recipe.name
            file.write_bytes(recipe.read_bytes().replace(b"repeats = 10", b"repeats = %d" % repeats))
            for cell in run_cli("run", file, "--dataset", orl, "-o", directory)["cells"]:
                found[cell["method"]] += cell["accuracies"]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=10, help="splits on both sides")
    parser.add_argument("--share-fits", action="store_true", help="let NumPy, too, fit once for all noise levels")
    arguments = parser.parse_args()
    if "FACEFACTOR_DATA" not in os.environ:
        parser.error("set FACEFACTOR_DATA to the directory that holds orl/")
    orl = Path(os.environ["FACEFACTOR_DATA"]) / "orl"
    start = time.perf_counter()
    ours = time_facefactor(orl, arguments.repeats)
    middle = time.perf_counter()
    theirs = time_numpy(orl, arguments.repeats, arguments.share_fits)
    end = time.perf_counter()
    print(f"| Mean accuracy over all noise levels | NumPy {np.__version__} | FaceFactor |\n|---|---|---|")
    for label, accuracies in ours.items():
        print(f"| {label} | {np.mean(theirs[label]):.1%} | {np.mean(accuracies):.1%} |")
    print(f"| Time | {end - middle:.1f} s | {middle - start:.1f} s |\nRatio: {(end - middle) / (middle - start):.1f}")


if __name__ == "__main__":
    main()
