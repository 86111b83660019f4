"""Prints the tables of docs/covered-faces.md: accuracy on covered and noisy probes that no model is told of."""

import argparse
import json
import tempfile
from pathlib import Path

from harness import ORL_FULL, YALE_B, Data, print_header, print_row, run_cli

METHODS = {
    "`nmf`": 'id = "nmf"',
    "`nmf`, robust": 'id = "nmf"\nset = { projection = "robust" }',
    "`auto`": 'id = "auto"',
}
SQUARES = ["occlusion:50", "occlusion:65", "texture:50", "texture:65"]
CASES = [
    (ORL_FULL, 5, ["none", *SQUARES, "sunglasses:0.2", "mask:0.4", "gaussian:0.2", "salt-pepper:0.5"]),
    (YALE_B, 10, ["none", "occlusion:18", "texture:18"]),
]


def print_table(data: Data, images_each: int, noises: list[str], repeats: int, seed: int) -> None:
    """One experiment, so that each model trains once for all the noises."""
    lines = [f"seed = {seed}", "[dataset]", f"path = {json.dumps(data.get_path())}"]
    lines += ["[protocol]", f"train-per-person = {images_each}", f"repeats = {repeats}"]
    lines += ["[[sweep]]", 'key = "test-noise"', f"values = {json.dumps(noises)}"]
    lines += [f'[[method]]\nlabel = "{label}"\n{method}' for label, method in METHODS.items()]
    with tempfile.TemporaryDirectory() as directory:
        experiment = Path(directory) / "covered.toml"
        experiment.write_text("\n".join(lines))
        cells = run_cli("run", experiment, "-o", Path(directory) / "results")["cells"]
    accuracy = {(cell["method"], cell["point"]["test-noise"]): cell["accuracy_mean"] for cell in cells}
    print_header(f"{data}, {images_each} each", *METHODS)
    for noise in noises:
        print_row(f"`{noise}`", *(f"{100 * accuracy[label, noise]:.1f}" for label in METHODS))
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--only", default="", help="measure the datasets whose name holds this text")
    arguments = parser.parse_args()
    for data, images_each, noises in CASES:
        if arguments.only in str(data):
            print_table(data, images_each, noises, arguments.repeats, arguments.seed)


if __name__ == "__main__":
    main()
