"""Times `nmf` to the error at which scikit-learn's NMF ends, on the same threads: the fit and the command."""

import argparse
import statistics
import warnings
from functools import partial

import numpy as np
import sklearn
from harness import (
    COIL,
    ORL_FULL,
    ORL_HALF,
    ORL_SMALL,
    YALE_B,
    Data,
    Floats,
    format_settings,
    load_inputs,
    print_header,
    print_row,
    time_call,
    train,
)
from sklearn.decomposition import NMF

HEADLINE = [(ORL_SMALL, 40), (ORL_FULL, 40), (ORL_HALF, 175)]
WIDER = [(data, rank) for data in (ORL_SMALL, ORL_HALF, ORL_FULL, YALE_B, COIL) for rank in (10, 20, 60, 200)]


def compute_relative_error(x: Floats, w: Floats, h: Floats) -> float:
    exact = x.astype(np.float64)
    return float(np.linalg.norm(exact - w.astype(np.float64) @ h) / np.linalg.norm(exact))


def compare_case(data: Data, rank: int, repeats: int) -> tuple[float, float, float]:
    """Prints one row and returns the median times: the peer's fit, ours, and our whole command."""
    x, _ = load_inputs(data)
    samples = np.ascontiguousarray(x.T)
    theirs, ours, wholes = [], [], []
    for seed in range(repeats):
        peer = NMF(rank, init="nndsvda", random_state=seed)
        seconds, codes = time_call(partial(peer.fit_transform, samples))
        theirs.append(seconds)
        target = compute_relative_error(x, peer.components_.T, codes.T)
        fit = train(data, "nmf", *format_settings(rank=rank, target_error=target), "--seed", seed)
        reached = compute_relative_error(x, fit.factors["W"], fit.factors["H"]) <= target * (1 + 1e-4)
        ours.append(fit.seconds if reached else float("inf"))
        wholes.append(fit.whole_seconds if reached else float("inf"))
    other, own, whole = (statistics.median(times) for times in (theirs, ours, wholes))
    cells = f"{other:.3f} s", f"{own:.4f} s", f"{other / own:.1f}", f"{whole:.3f} s", f"{other / whole:.1f}"
    print_row(data, f"{x.shape[0]} x {x.shape[1]}", rank, f"{target:.4f}", *cells)
    return other, own, whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--wider", action="store_true", help="ORL at three sizes, Yale B and COIL-20, at ranks from 10 to 200"
    )
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", sklearn.exceptions.ConvergenceWarning)
    peer = f"scikit-learn {sklearn.__version__}"
    print_header("Data", "Pixels x images", "Rank", "Error", peer, "Our fit", "Ratio", "Our command", "Ratio")
    rows = [compare_case(data, rank, arguments.repeats) for data, rank in (WIDER if arguments.wider else HEADLINE)]
    print(f"The fit, geometric mean: {statistics.geometric_mean(other / own for other, own, _ in rows):.1f}")
    if slow := [other / whole for other, _, whole in rows if other >= 2]:
        print(f"The command, where the peer needs 2 s or more: {statistics.geometric_mean(slow):.1f}")


if __name__ == "__main__":
    main()
