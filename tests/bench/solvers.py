"""Times both solvers of five methods beside 300 iterations of the papers' updates in NumPy."""

import argparse
import subprocess
from functools import partial

import paper_updates
from harness import (
    CLI,
    COIL,
    ORL_FULL,
    ORL_HALF,
    ORL_SMALL,
    Data,
    format_settings,
    load_inputs,
    print_header,
    print_row,
    time_call,
    train,
)

METHODS = ["gnmf", "regnmf", "dgnmf", "wnmf", "gkbnnmf"]
CASES = [(ORL_SMALL, 40), (ORL_HALF, 100), (ORL_FULL, 40), (COIL, 60)]
# The settings under which each has the objective of its NumPy version.
AS_IN_NUMPY = {
    "gnmf": ["lambda=0.05", "edge-weights=binary"],
    "regnmf": ["laplacian=normalised", "neighbours=10", "edge-weights=heat"],
    "dgnmf": ["lambda2=0.003"],
    "wnmf": ["image-weights=user"],
}
BUDGETS = [3, 4, 5, 6, 8, 10, 12, 14, 17, 20, 24, 30, 40, 60, 100, 200]


def time_products(method: str, pixels: int, images: int, rank: int) -> float:
    """What oneDNN alone takes for the dense products of the paper's updates, each as rows, depth and columns."""
    rows = images if method == "gkbnnmf" else pixels
    shapes = [(rows, images, rank), (images, rows, rank)]
    shapes += [shape for side in (rows, images) for shape in [(rank, side, rank), (side, rank, rank)]]
    if method == "regnmf":
        shapes += 2 * [(images, images, rank)]
    if method == "gkbnnmf":
        shapes += [*3 * [(images, images, images)], (images, images, rank)]
    words = [CLI.with_name("product_bench"), *(side for shape in shapes for side in shape)]
    return paper_updates.ITERATIONS * float(subprocess.check_output([str(word) for word in words]))


def compare_case(method: str, data: Data, rank: int) -> None:
    x, labels = load_inputs(data)
    options = format_settings(rank=rank, tolerance=0) + [f"--set={setting}" for setting in AS_IN_NUMPY.get(method, [])]
    numpy_seconds, peer = time_call(partial(getattr(paper_updates, method), x, labels, rank))
    target = peer.objective(peer.left, peer.codes)

    # The fewest iterations that do as well, judged by NumPy's own objective.
    fast_seconds = float("inf")
    for budget in BUDGETS:
        fit = train(data, method, *options, *format_settings(iterations=budget))
        if peer.objective(fit.factors["A" if method == "gkbnnmf" else "W"], fit.factors["H"]) <= target:
            fast_seconds = fit.seconds
            break

    paper = train(data, method, *options, *format_settings(solver="paper", iterations=paper_updates.ITERATIONS))
    paper_seconds = sum(stage["seconds"][-1] for stage in paper.report["stages"])
    print_row(
        f"`{method}`",
        f"{data} {x.shape[0]} x {x.shape[1]}",
        rank,
        f"{numpy_seconds:.2f} s",
        f"{fast_seconds:.3f} s",
        f"{numpy_seconds / fast_seconds:.1f}",
        f"{peer.loop_seconds / paper_seconds:.1f}",
        f"{time_products(method, x.shape[0], x.shape[1], rank) / paper_seconds:.0%}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=METHODS)
    arguments = parser.parse_args()
    paper_titles = "Paper solver's ratio", "Its share of oneDNN's rate"
    print_header("Method", "Data", "Rank", "NumPy", "Fast solver", "Ratio", *paper_titles)
    for method in arguments.methods:
        for data, rank in CASES:
            compare_case(method, data, rank)


if __name__ == "__main__":
    main()
