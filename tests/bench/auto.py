"""Prints the table of docs/find-best.md: accuracy and time of `--method auto` over 10 splits."""

import argparse
import os
import sys
from typing import NamedTuple

from harness import Data, print_header, print_row, run_cli

SPLITS = 10


class Case(NamedTuple):
    """One row of the table."""

    title: str
    dataset: str
    images_each: int
    target: float | None = None
    options: tuple[str, ...] = ()


def augment_with_noise(noise: str) -> tuple[str, ...]:
    """Puts noise on the test images, and tells the search of it."""
    return ("--test-noise", noise, "--augment", noise)


CASES = [
    Case("ORL, 5", "orl", 5, 99.3),
    Case("ORL, 3", "orl", 3, 97),
    Case("ORL, 3, Gaussian 0.2", "orl", 3, 93, augment_with_noise("gaussian:0.2")),
    Case("ORL, 3, Gaussian 0.6", "orl", 3, 81, augment_with_noise("gaussian:0.6")),
    Case("ORL, 3, speckle 0.6", "orl", 3, 95, augment_with_noise("speckle:0.6")),
    Case("Extended Yale B, 10", "mat/YaleB_32x32.mat", 10, 98),
    Case("ORL, 1", "orl", 1),
    Case("ORL, 2", "orl", 2),
    Case("ORL, 3, salt and pepper 0.3", "orl", 3, None, augment_with_noise("salt-pepper:0.3")),
    Case("ORL, 3, occlusion 40", "orl", 3, None, augment_with_noise("occlusion:40")),
    Case("Yale 64 x 64, 5", "mat/Yale_64x64.mat", 5),
    Case("COIL-20, 5", "mat/COIL20.mat", 5),
]


def get_processor_seconds() -> float:
    """Of all the commands that have ended."""
    return os.times().children_user + os.times().children_system


def main() -> int:
    """Prints a row as soon as it is measured, and fails if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="measure the rows whose title holds this text")
    arguments = parser.parse_args()
    print_header("Data, images per person", "Target", "Accuracy", "Processor seconds a split")
    missed = False
    for case in (case for case in CASES if arguments.only in case.title):
        protocol = "--train-per-person", case.images_each, "--repeats", SPLITS, "--seed", arguments.seed
        before = get_processor_seconds()
        run = run_cli("evaluate", Data(case.dataset).get_path(), "--method", "auto", *case.options, *protocol)
        mean, deviation = 100 * run["accuracy_mean"], 100 * run["accuracy_std"]
        missed |= mean < (case.target or 0)
        print_row(
            case.title,
            case.target or "",
            f"{mean:.2f} ± {deviation:.2f}",
            f"{(get_processor_seconds() - before) / SPLITS:.1f}",
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
