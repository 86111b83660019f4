"""What the benchmarks share: running the command line, and printing a table."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

CLI = Path(__file__).parents[2] / "build/bin/facefactor-cli"

# No figure may depend on whether the face network is installed.
os.environ["FACEFACTOR_NETWORKS"] = "/dev/null/networks"


@dataclass(frozen=True)
class Data:
    """A dataset below FACEFACTOR_DATA, or anywhere if the path is absolute, and its preprocessing."""

    path: str
    preprocess: str = "none"

    def __str__(self) -> str:
        return Path(self.path).stem.split("_")[0]

    def get_path(self) -> str:
        if "FACEFACTOR_DATA" not in os.environ:
            sys.exit("Set FACEFACTOR_DATA to the directory that holds orl/ and mat/.")
        return str(Path(os.environ["FACEFACTOR_DATA"]) / self.path)


ORL_SMALL = Data("orl", "dwt:db2:2")
ORL_HALF = Data("orl", "resize:46x56")
ORL_FULL = Data("orl")
YALE = Data("mat/Yale_64x64.mat")
YALE_B = Data("mat/YaleB_32x32.mat")
COIL = Data("mat/COIL20.mat")


@dataclass(frozen=True)
class Trained:
    report: dict[str, Any]
    factors: dict[str, Floats]
    whole_seconds: float

    @property
    def seconds(self) -> float:
        return float(self.report["fit_seconds"])


def run_cli(*words: object) -> Any:  # noqa: ANN401
    """Runs facefactor-cli and returns its JSON."""
    done = subprocess.run([str(CLI), *map(str, words), "--json"], check=False, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def use_face_network() -> None:
    os.environ["FACEFACTOR_NETWORKS"] = Data("networks").get_path()


def format_settings(**values: object) -> list[str]:
    return [f"--set={key.replace('_', '-')}={value}" for key, value in values.items()]


def train(data: Data, method: str, *options: object) -> Trained:
    time.sleep(0.2)  # Lets a peer's threads stop spinning.
    with tempfile.TemporaryDirectory() as directory:
        model, factors = Path(directory) / "model.ffmodel", Path(directory) / "factors.mat"
        pipeline = ["--method", method, "--preprocess", data.preprocess, *options]
        seconds, report = time_call(lambda: run_cli("train", data.get_path(), *pipeline, "-o", model))
        run_cli("export", model, "-o", factors)
        return Trained(report, scipy.io.loadmat(factors), seconds)


def load_inputs(data: Data) -> tuple[Floats, NDArray[np.int64]]:
    """The pixels x images matrix that a method is given, and each image's person."""
    factors = train(data, "none").factors
    return factors["X"].astype(np.float32), factors["labels"].ravel().astype(np.int64)


def time_call[T](work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|---" * len(titles) + "|")
