"""Fits each built-in network's ScorePrior to every second person of lfw/, and tests it on the other people."""

import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from harness import Data, Floats, print_header, print_row, run_cli, use_face_network
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy.cluster.hierarchy import fcluster, linkage

TAIL_QUANTILE = 0.998

People = list[NDArray[np.int64]]


def normalize_rows(rows: Floats) -> Floats:
    scaled: Floats = rows / np.linalg.norm(rows, axis=-1, keepdims=True)
    return scaled


def compute_non_mated_cosines(faces: Floats, people: People, each: int, random: np.random.Generator) -> Floats:
    """Faces x galleries of one person, each with so many photos. A person's own faces get -1."""
    columns = []
    for own in people:
        if len(own) >= each:
            column = faces @ normalize_rows(faces[random.permutation(own)[:each]].mean(axis=0))
            column[own] = -1
            columns.append(column)
    return np.stack(columns, axis=1)[[random.choice(own) for own in people]]


def sample_best_cosines(cosines: Floats, count: int, random: np.random.Generator) -> Floats:
    """Each stranger's best cosine in random galleries of so many people."""
    return np.concatenate([cosines[:, random.permutation(cosines.shape[1])[:count]].max(axis=1) for _ in range(30)])


def fit_prior(faces: Floats, people: People) -> dict[str, float]:
    random = np.random.default_rng(1)
    draws = [compute_non_mated_cosines(faces, people, 1, random) for _ in range(10)]
    typical = float(np.median(draws[0]))
    best = {
        count: (np.concatenate([sample_best_cosines(cosines, count, random) for cosines in draws]) - typical)
        / (1 - typical)
        for count in (1, 3, 10, 30, 100, 300)
    }
    tail = np.array(
        [
            (np.sqrt(np.log(count / rate)), np.quantile(best[count], 1 - rate))
            for count in (10, 30, 100, 300)
            for rate in (0.01, 0.02, 0.05)
        ]
    )
    tail_slope, tail_start = np.polyfit(tail[:, 0], tail[:, 1], 1)
    mean_slope, mean_start = np.polyfit(np.log(list(best)) ** 0.7, [each.mean() for each in best.values()], 1)
    several = [own for own in people if len(own) >= 3]
    high = [
        np.quantile([compute_non_mated_cosines(faces, several, each, random) for _ in range(100)], 0.999)
        for each in (1, 3)
    ]
    same = np.array([faces[a] @ faces[b] for own in people for a, b in pairwise(own)])
    low, middle = (np.quantile(same, [0.1, 0.5]) - typical) / (1 - typical)
    return {
        "nonMatedCosine": typical,
        "averagingGain": float(high[1] - high[0]) / (1 - 1 / 3),
        "tailIntercept": tail_start,
        "tailSlope": tail_slope,
        "nearestIntercept": mean_start,
        "nearestSlope": mean_slope,
        "matedMedian": middle,
        "matedScale": (middle - low) / np.log(9),
    }


def compute_pairwise_f(groups: NDArray[np.int64], labels: NDArray[np.int64]) -> float:
    def count_pairs(*keys: NDArray[np.int64]) -> int:
        counts = np.unique(np.stack(keys), axis=1, return_counts=True)[1]
        return int(np.sum(counts * (counts - 1)))

    return 2 * count_pairs(groups, labels) / (count_pairs(groups) + count_pairs(labels))


def score_linkage_cosines(faces: Floats, labels: NDArray[np.int64], cosines: Floats) -> Floats:
    tree = linkage(faces, "average", "cosine")
    return np.array([compute_pairwise_f(fcluster(tree, 1 - cosine, "distance"), labels) for cosine in cosines])


def embed_directory(directory: Path, network: str) -> tuple[Floats, NDArray[np.int64]]:
    """Faces x dimensions, not normalized, and each face's person index."""
    with tempfile.TemporaryDirectory() as name:
        run_cli("embed", directory, "--network", network, "-o", Path(name) / "faces.npz")
        with np.load(Path(name) / "faces.npz") as stored:
            return stored["embeddings"], np.unique(stored["labels"], return_inverse=True)[1]


def fit_quality(source: Path, network: str, prior: dict[str, float], sharp_tail: float) -> dict[str, float]:
    """The line through the non-mated tails of blurred faces, binned by the norm of their embeddings."""
    with tempfile.TemporaryDirectory() as name:
        for person in sorted(source.iterdir())[::2][:150]:
            (Path(name) / person.name).mkdir()
            for radius in (3.5, 5, 7):
                photo = Image.open(min(person.iterdir())).filter(ImageFilter.GaussianBlur(radius))
                photo.save(Path(name) / person.name / f"{radius}.png")
        embeddings, labels = embed_directory(Path(name), network)
    norms = np.linalg.norm(embeddings, axis=1)
    scores = (normalize_rows(embeddings) @ normalize_rows(embeddings).T - prior["nonMatedCosine"]) / (
        1 - prior["nonMatedCosine"]
    )
    bins = np.array_split(np.argsort(norms), 6)
    tails = [np.quantile(scores[np.ix_(b, b)][labels[b, None] != labels[b]], TAIL_QUANTILE) for b in bins]
    slope, intercept = np.polyfit([norms[b].mean() for b in bins], tails, 1)
    return {"quality.minNorm": (sharp_tail - intercept) / slope, "quality.slope": -slope}


def report_prior(network: str, has_quality: bool) -> None:
    source = Path(Data("lfw").get_path())
    embeddings, labels = embed_directory(source, network)
    faces = normalize_rows(embeddings)
    is_fitted = labels % 2 == 0
    prior = fit_prior(faces, [np.flatnonzero(labels == person) for person in np.unique(labels[is_fitted])])
    scale = 1 - prior["nonMatedCosine"]
    scores = (faces @ faces.T - prior["nonMatedCosine"]) / scale
    is_non_mated = labels[:, None] != labels

    cosines = prior["nonMatedCosine"] + scale * np.arange(0.2, 0.8, 0.005)
    pairwise_scores = score_linkage_cosines(faces[is_fitted], labels[is_fitted], cosines)
    # The middle of the plateau is steadier than its peak.
    prior["linkageCosine"] = float(cosines[pairwise_scores > pairwise_scores.max() - 0.02].mean())
    if has_quality:
        sharp_tail = np.quantile(scores[is_non_mated & np.outer(is_fitted, is_fitted)], TAIL_QUANTILE)
        prior |= fit_quality(source, network, prior, float(sharp_tail))
    print_header(network, "Value")
    for name, value in prior.items():
        print_row(name, f"{value:.4f}")

    other_f = score_linkage_cosines(faces[~is_fitted], labels[~is_fitted], np.array([prior["linkageCosine"]]))[0]
    print_row("Pairwise F on the other people", f"{other_f:.3f}")
    threshold = prior["tailIntercept"] + prior["tailSlope"] * np.sqrt(np.log(5000))
    other_scores = scores[is_non_mated & np.outer(~is_fitted, ~is_fitted)]
    print_row(
        "Their false matches per 5,000 pairs, where 1 is expected", f"{5000 * np.mean(other_scores > threshold):.2f}"
    )


def main() -> None:
    use_face_network()
    report_prior("sface", has_quality=True)
    report_prior("dlib", has_quality=False)


if __name__ == "__main__":
    main()
