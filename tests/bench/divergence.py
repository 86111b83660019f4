"""Times `nmf` with `loss=kl` to the divergence at which scikit-learn's NMF ends, on the same threads and precision."""

import warnings
from functools import partial

import numpy as np
import sklearn
from harness import (
    COIL,
    ORL_HALF,
    ORL_SMALL,
    Data,
    Floats,
    format_settings,
    load_inputs,
    print_header,
    print_row,
    time_call,
    train,
)
from scipy.special import kl_div
from sklearn.decomposition import NMF

CASES = [(ORL_SMALL, 40), (ORL_HALF, 60), (COIL, 20)]


def compute_divergence(x: Floats, w: Floats, h: Floats) -> float:
    return float(kl_div(x.astype(np.float64), np.maximum(w.astype(np.float64) @ h, 1e-12)).sum())


def compare_case(data: Data, rank: int) -> None:
    x, _ = load_inputs(data)
    peer = NMF(rank, init="nndsvda", solver="mu", beta_loss="kullback-leibler", random_state=0)
    peer_seconds, codes = time_call(partial(peer.fit_transform, np.ascontiguousarray(x.T)))
    target = compute_divergence(x, peer.components_.T, codes.T)
    # For this loss, the target error is the root of twice the divergence over the sum of X.
    fit = train(data, "nmf", *format_settings(loss="kl", rank=rank, target_error=np.sqrt(2 * target / x.sum())))
    is_reached = compute_divergence(x, fit.factors["W"], fit.factors["H"]) <= target * (1 + 1e-4)
    seconds = fit.seconds if is_reached else float("inf")
    shape = f"{data} {x.shape[0]} x {x.shape[1]}"
    print_row(
        shape, rank, f"{target:.0f}", f"{peer_seconds:.2f} s", f"{seconds:.3f} s", f"{peer_seconds / seconds:.1f}"
    )


def main() -> None:
    warnings.simplefilter("ignore", sklearn.exceptions.ConvergenceWarning)
    print_header("Data", "Rank", "Divergence", f"scikit-learn {sklearn.__version__}", "FaceFactor", "Ratio")
    for data, rank in CASES:
        compare_case(data, rank)


if __name__ == "__main__":
    main()
