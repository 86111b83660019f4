"""Every method's accuracy with nothing set but --method, then each classifier's and step's time."""

import argparse

from harness import ORL_FULL, YALE, YALE_B, Data, print_header, print_row, run_cli

SPLITS = 10
CLASSIFIERS = ["mean", "knn", "svm", "ridge"]
STEPS = ["resize:46x56", "normalize", "standardize", "equalize", "tan-triggs", "dwt:db2:2", "lbp", "gradients"]


def evaluate_method(data: Data, per_person: int, repeats: int, *options: str) -> tuple[str, str]:
    """The accuracy, and the seconds of one split: preprocessing, training and testing."""
    run = run_cli("evaluate", data.get_path(), "--train-per-person", per_person, "--repeats", repeats, *options)
    return f"{100 * run['accuracy_mean']:.1f} ± {100 * run['accuracy_std']:.1f}", f"{run['seconds'] / repeats:.3f} s"


def print_methods() -> None:
    listed = run_cli("methods")
    print_header("Method", "ORL", "Yale", "Yale B")
    for method in (entry["id"] for entry in listed if entry["id"] not in ("auto", "external")):
        orl, yale, yale_b = (evaluate_method(data, 5, SPLITS, "--method", method) for data in (ORL_FULL, YALE, YALE_B))
        print_row(f"`{method}`", orl[0], yale[0], yale_b[0])


def print_parts() -> None:
    print_header("With `none`", "ORL, 5 per person", "Yale B, 50 per person")
    choices: list[tuple[str, ...]] = [("--classifier", name) for name in CLASSIFIERS]
    choices += [("--preprocess", step, "--classifier", "mean") for step in STEPS]
    for options in choices:
        times = (
            evaluate_method(data, count, 1, "--method", "none", *options)[1]
            for data, count in [(ORL_FULL, 5), (YALE_B, 50)]
        )
        print_row(f"`{' '.join(options[:2])}`", *times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["methods", "parts"])
    part = parser.parse_args().part
    if part != "parts":
        print_methods()
    if part != "methods":
        print_parts()


if __name__ == "__main__":
    main()
