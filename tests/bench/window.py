"""The window: its start, the stalls of its event loop, the cost of its live views, and how soon Cancel works."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from harness import CLI, ORL_FULL, YALE_B, format_settings, print_header, print_row, run_cli, time_call

PROGRAMS = CLI.parent


def read_output(program: str, *words: object) -> str:
    return subprocess.run([PROGRAMS / program, *map(str, words)], check=True, stdout=subprocess.PIPE, text=True).stdout


def time_first_paint() -> float:
    """Qt's own log tells when the unchanged program has put its first frame on the screen."""
    log = {"QT_LOGGING_RULES": "qt.widgets.painting=true", "QT_FORCE_STDERR_LOGGING": "1"}
    start = time.perf_counter()
    with subprocess.Popen([PROGRAMS / "facefactor"], env=os.environ | log, stderr=subprocess.PIPE, text=True) as window:
        has_painted = any("Flushing" in line for line in window.stderr or ())
        seconds = time.perf_counter() - start
        window.kill()
    if not has_painted:
        sys.exit("The window did not open.")
    return seconds


def print_start() -> None:
    times = [time_first_paint() for _ in range(9)]
    print_header("Start", "Median", "Slowest of 9")
    print_row("To the first painted frame", f"{statistics.median(times):.2f} s", f"{max(times):.2f} s")


def print_images() -> None:
    print_header("20,000 images", "Done after", "Median turn", "Longest stall")
    print(read_output("dataset_page_bench", 20000), end="")


def print_bases() -> None:
    print_header("Yale B, `nmf` at rank 500", "Done after", "Median turn", "Longest stall")
    print(read_output("training_page_bench", "stalls", YALE_B.get_path(), "nmf", 500), end="")


def print_training() -> None:
    print_header("Training on every image", "With live views", "Without", "Cost", "`facefactor-cli train`")
    for data, method, rank in (ORL_FULL, "nmf", 60), (ORL_FULL, "gkbnnmf", 60), (YALE_B, "nmf", 100):
        live, bare = map(float, read_output("training_page_bench", "seconds", data.get_path(), method, rank).split())
        with tempfile.TemporaryDirectory() as directory:
            words = (
                "train",
                data.get_path(),
                "--method",
                method,
                *format_settings(rank=rank),
                "-o",
                Path(directory) / "m.ffmodel",
            )
            whole = statistics.median(time_call(partial(run_cli, *words))[0] for _ in range(3))
        times = f"{live:.2f} s", f"{bare:.2f} s", f"{live / bare - 1:+.1%}", f"{whole:.2f} s"
        print_row(f"{data}, `{method}` at rank {rank}", *times)


def print_cancel() -> None:
    print_header("Cancel on Yale B, 30 per person", "Longest wait for the worker")
    print(read_output("cancel_bench", YALE_B.get_path(), 30), end="")


def main() -> None:
    parts = {
        "start": print_start,
        "images": print_images,
        "bases": print_bases,
        "training": print_training,
        "cancel": print_cancel,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=parts)
    chosen = parser.parse_args().part
    if "DISPLAY" not in os.environ and "WAYLAND_DISPLAY" not in os.environ:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as directory:
        # The user's settings and recent files stay as they are.
        os.environ["XDG_CONFIG_HOME"] = directory
        for name in [chosen] if chosen else parts:
            parts[name]()
            print(flush=True)


if __name__ == "__main__":
    main()
