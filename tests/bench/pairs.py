"""Times `verify` on a million pairs of existing features, from starting the program to its report."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import CLI, print_header, print_row

PAIR_COUNT = 1_000_000
DIMENSION = 512
IMAGES_PER_PERSON = 5


def write_features(path: Path, image_count: int) -> list[str]:
    generator = np.random.default_rng(0)
    people = np.arange(image_count) // IMAGES_PER_PERSON
    centres = generator.normal(size=(people[-1] + 1, DIMENSION))
    features = centres[people] + 2.5 * generator.normal(size=(image_count, DIMENSION))
    names = [f"Person_{person}/{index % IMAGES_PER_PERSON + 1:04}.jpg" for index, person in enumerate(people)]
    np.savez(path, embeddings=features.astype(np.float32), labels=[name.split("/")[0] for name in names], images=names)
    path.with_suffix(".csv").write_text(
        "person,group\n" + "".join(f"Person_{person},{person % 4}\n" for person in range(len(centres)))
    )
    return names


def write_pair_list(path: Path, names: list[str]) -> None:
    generator = np.random.default_rng(1)
    first, second = generator.integers(len(names), size=(2, PAIR_COUNT))
    second[::10] = first[::10] - first[::10] % IMAGES_PER_PERSON + (first[::10] + 1) % IMAGES_PER_PERSON
    with path.open("w") as file:
        file.write("first,second,mated,fold\n")
        for index, (a, b) in enumerate(zip(first, second, strict=True)):
            is_mated = a // IMAGES_PER_PERSON == b // IMAGES_PER_PERSON
            file.write(f"{names[a]},{names[b]},{is_mated:d},{index * 10 // PAIR_COUNT}\n")


def measure_command(title: str, *words: str | Path) -> None:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen([CLI, "verify", *words, "--json"], stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"'{title}' failed with the wait status {status}.")
        output.seek(0)
        print_row(title, json.load(output)["pairs"], f"{seconds:.2f}", usage.ru_maxrss // 1000)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        small, large, pair_list = directory / "small.npz", directory / "large.npz", directory / "pairs.txt"
        write_features(small, 1415)
        write_pair_list(pair_list, write_features(large, 10_000))
        print_header("Pairs", "Count", "Seconds", "Peak MB")
        for title, dataset, options in (
            ("All of 1,415 images", small, ["--all-pairs"]),
            ("A list over 10,000 images", large, ["--pairs", str(pair_list)]),
        ):
            measure_command(title, dataset, *options)
            extras = ["--csv", str(directory / "scores.csv"), "--by", "group"]
            measure_command(
                "The same, with `--csv` and `--by`",
                dataset,
                *options,
                *extras,
                "--attributes",
                dataset.with_suffix(".csv"),
            )
