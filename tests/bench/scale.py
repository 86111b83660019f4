"""Many people with few images each, and 25,000 images: what the approximations cost, and how time and memory grow."""

import argparse
import json
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.linalg
import scipy.ndimage
from harness import CLI, YALE_B, Data, Floats, format_settings, load_inputs, print_header, print_row
from loading import Measurement, measure
from sklearn.svm import SVC

DIRECTORY = tempfile.TemporaryDirectory()
MODEL = Path(DIRECTORY.name) / "model.ffmodel"


def write_people(path: Path, people: int, each: int) -> None:
    """Each person is a mixture of three of ORL, plus a faint pattern of their own. Each image mixes other photos."""
    faces = scipy.io.loadmat(Data("mat/ORL_32x32.mat").get_path())["fea"].astype(np.float32).reshape(40, 10, -1)
    random = np.random.default_rng(7)
    parents, shares = random.random((people, 40)).argsort(axis=1), random.dirichlet([4, 4, 4], people)
    patterns = scipy.ndimage.gaussian_filter(random.standard_normal((people, 32, 32)), (0, 0.7, 0.7))
    images = (7 / patterns.std() * patterns).reshape(people, 1, -1) + random.normal(0, 4, (people, each, 1024))
    for k in range(3):
        images += shares[:, k, None, None] * faces[parents[:, k, None], random.integers(10, size=(people, each))]
    labels = np.repeat(np.arange(1.0, people + 1), each)
    scipy.io.savemat(path, {"fea": images.clip(0, 255).astype(np.uint8).reshape(-1, 1024), "gnd": labels[:, None]})


def write_lightings(path: Path, count: int) -> None:
    """Extended Yale B under new lighting: each image is a random mixture of two of one person, with a little noise."""
    source = scipy.io.loadmat(YALE_B.get_path())
    faces, labels = source["fea"].astype(np.float32), source["gnd"].ravel()
    random = np.random.default_rng(1)
    first = np.sort(random.integers(len(faces), size=count))
    second = [random.choice(np.flatnonzero(labels == labels[i])) for i in first]
    shares = random.random((count, 1))
    mixed = shares * faces[first] + (1 - shares) * faces[second] + random.normal(0, 3, (count, faces.shape[1]))
    scipy.io.savemat(path, {"fea": mixed.clip(0, 255).astype(np.uint8), "gnd": labels[first]})


def run_in_subprocess[T](work: Callable[..., T], *arguments: object) -> T:
    """A child's peak memory starts at its parent's, so this process must stay small."""
    with ProcessPoolExecutor(1) as worker:
        return worker.submit(work, *arguments).result()


@cache
def make_dataset_file(write: Callable[..., None], *sizes: int) -> str:
    path = Path(DIRECTORY.name) / f"{write.__name__}{sizes}.mat"
    run_in_subprocess(write, path, *sizes)
    return str(path)


def run(*words: object) -> tuple[Any, Measurement]:
    measured = measure([str(CLI), *map(str, words), "--json"])
    return json.loads(measured.output), measured


def measure_accuracy(path: str, trained: int, *options: object) -> float:
    return float(100 * run("evaluate", path, "--train-first", trained, *options)[0]["accuracy_mean"])


def classify_with_exact_ridge(known: Floats, probes: Floats, people: int) -> Floats:
    centre = known.mean(axis=0)
    width = 4 * ((known - centre) ** 2).sum(axis=1).mean()

    def compute_kernel(other: Floats) -> Floats:
        a, b = known - centre, other - centre
        return np.asarray(np.exp((2 * a @ b.T - (a * a).sum(axis=1)[:, None] - (b * b).sum(axis=1)) / width))

    whole = compute_kernel(known)
    whole[np.diag_indices_from(whole)] += 1e-3
    weights = scipy.linalg.cho_solve(scipy.linalg.cho_factor(whole, overwrite_a=True), compute_kernel(probes))
    return np.asarray(weights.reshape(people, -1, len(probes)).sum(axis=1).argmax(axis=0))


def classify_with_exact_svm(known: Floats, probes: Floats, people: int) -> Floats:
    centre = known.mean(axis=0)
    scale = ((known - centre) ** 2).sum(axis=1).mean()
    machines = SVC(C=100, kernel="precomputed", decision_function_shape="ovo")
    machines.fit((known - centre) @ (known - centre).T / scale, np.repeat(np.arange(people), len(known) // people))
    return np.asarray(machines.predict((probes - centre) @ (known - centre).T / scale))


def measure_exact_accuracy(path: str, people: int, classify: Callable[[Floats, Floats, int], Floats]) -> float:
    """Of a peer that approximates nothing. Each person's last image is tested."""
    images = load_inputs(Data(path, "normalize"))[0].T.reshape(people, -1, 1024)
    return float(100 * np.mean(classify(images[:, :-1].reshape(-1, 1024), images[:, -1], people) == np.arange(people)))


def print_approximations() -> None:
    print_header("Approximation", "People x training images", "Exact", "Default")
    for name, peer, people, trained in [
        ("ridge", classify_with_exact_ridge, 2001, 2),
        ("ridge", classify_with_exact_ridge, 5000, 1),
        ("ridge", classify_with_exact_ridge, 5000, 2),
        ("svm", classify_with_exact_svm, 300, 2),
        ("svm", classify_with_exact_svm, 1000, 2),
    ]:
        path = make_dataset_file(write_people, people, trained + 1)
        ours = measure_accuracy(path, trained, "--method=none", "--classifier", name)
        print_row(
            f"`{name}`",
            f"{people} x {trained}",
            f"{run_in_subprocess(measure_exact_accuracy, path, people, peer):.1f}",
            f"{ours:.1f}",
        )
    for method, people in [("gkbnnmf", 751), ("fknmf", 751), ("kpca", 751), ("kpca", 2000)]:
        path = make_dataset_file(write_people, people, 3)
        both = (
            measure_accuracy(path, 2, "--method", method, *given) for given in (format_settings(landmarks=8000), [])
        )
        print_row(f"`{method}`", f"{people} x 2", *(f"{value:.1f}" for value in both))


def print_auto() -> None:
    methods = ["auto", "lda", "none", "pca", "nmf", "gkbnnmf"]
    print_header("People x training images", *(f"`{method}`" for method in methods))
    for people, trained in [(300, 1), (300, 2), (3000, 1), (3000, 2)]:
        path = make_dataset_file(write_people, people, trained + 1)
        cells = [
            f"{measure_accuracy(path, trained, '--method', method):.1f}" if trained > 1 or method != "lda" else ""
            for method in methods
        ]
        print_row(f"{people} x {trained}", *cells)


def print_large_auto() -> None:
    print_header("`train --method auto`", "Time", "Peak memory", "Model")
    for title, path in [
        ("10,000 people x 2", make_dataset_file(write_people, 10000, 2)),
        ("20,000 images of 38 people", make_dataset_file(write_lightings, 20000)),
    ]:
        _, took = run("train", path, "--method=auto", "-o", MODEL)
        print_row(title, f"{took.seconds:.0f} s", f"{took.megabytes:.0f} MB", f"{MODEL.stat().st_size / 1e6:.0f} MB")


def print_growth(only: str) -> None:
    print_header("Command", "Work", "Usual", "Ten times", "Ratio")

    def compare_case(words: str, title: str, paths: Callable[[int], str]) -> None:
        if only not in f"{words} {title}":
            return
        name, *options = words.split()
        saving = ["-o", MODEL] * (name == "train")
        small, large = (run(name, paths(times), *options, *saving)[1] for times in (1, 10))
        cells = (f"{each.seconds:.2f} s, {each.megabytes:.0f} MB" for each in (small, large))
        print_row(f"`{words}`", title, *cells, f"{large.seconds / small.seconds:.1f}")

    for options in ["none", "none --classifier svm", "lda", "pca", "nmf", "gkbnnmf", "gnmf"]:
        compare_case(
            f"train --method {options}", "300 people x 2", lambda times: make_dataset_file(write_people, 300 * times, 2)
        )
        compare_case(
            f"train --method {options}",
            "1,000 people x 2",
            lambda times: make_dataset_file(write_people, 1000 * times, 2),
        )
    for name in ("ridge", "svm"):
        words = f"evaluate --method none --classifier {name} --train-first 2"
        compare_case(words, "300 people x 3", lambda times: make_dataset_file(write_people, 300 * times, 3))
    for name in ("ridge", "knn", "mean"):
        words = f"evaluate --method none --classifier {name} --leave-one-out"
        compare_case(words, "100 people x 3", lambda times: make_dataset_file(write_people, 100 * times, 3))
    for options in ["none --classifier svm", "nmf", "gkbnnmf", "regnmf", "dgnmf", "swnmf"]:
        compare_case(
            f"train --method {options}", "2,500 images", lambda times: make_dataset_file(write_lightings, 2500 * times)
        )


def print_repeats() -> None:
    print_header("`--repeats`, 1,000 people x 2", "Peak memory", "Of it scores")
    for repeats in (10, 100):
        words = "--method=none", "--train-per-person=1", "--repeats", repeats
        _, took = run("evaluate", make_dataset_file(write_people, 1000, 2), *words)
        print_row(repeats, f"{took.megabytes:.0f} MB", f"{4 * repeats} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="of the part growth, the rows that hold this text")
    parts: dict[str, Callable[[], None]] = {
        "approximations": print_approximations,
        "auto": print_auto,
        "large-auto": print_large_auto,
        "growth": lambda: print_growth(arguments.only),
        "repeats": print_repeats,
    }
    parser.add_argument("--part", choices=parts)
    arguments = parser.parse_args()
    for name, part in parts.items():
        if arguments.part in (None, name):
            part()


if __name__ == "__main__":
    main()
