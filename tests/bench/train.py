"""The whole `train` command at each method's defaults, beside its own reading and fit."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from harness import ORL_FULL, YALE, YALE_B, Data, print_header, print_row, run_cli, time_call

CASES = [YALE, ORL_FULL, YALE_B]


def time_fastest_training(data: Data, method: str, repeats: int) -> tuple[float, float]:
    """The seconds of the quickest command, and of its fit."""
    with tempfile.TemporaryDirectory() as directory:
        train = partial(run_cli, "train", data.get_path(), "--method", method, "-o", Path(directory) / "model.ffmodel")
        return min((seconds, report["fit_seconds"]) for seconds, report in (time_call(train) for _ in range(repeats)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", help="with commas between them; the default is all but auto")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    listed = [entry["id"] for entry in run_cli("methods") if entry["id"] not in ("auto", "external")]
    readings = [min(time_call(partial(run_cli, "inspect", data.get_path()))[0] for _ in range(5)) for data in CASES]
    print_header("Whole command / fit / 1.5 (reading + fit) + 0.1, in seconds", *map(str, CASES))
    print_row("Reading: `inspect`", *(f"{seconds:.3f}" for seconds in readings))
    for method in arguments.methods.split(",") if arguments.methods else listed:
        cells = []
        for data, reading in zip(CASES, readings, strict=True):
            whole, fit = time_fastest_training(data, method, arguments.repeats)
            allowed = 1.5 * (reading + fit) + 0.1
            cells.append(f"{whole:.3f} / {fit:.3f} / {allowed:.3f}" + " over" * (whole > allowed))
        print_row(f"`{method}`", *cells)


if __name__ == "__main__":
    main()
