"""Checks an export after 😀 was enrolled and Zoë removed against the one before. Arguments: BEFORE AFTER."""

import sys

from scipy.io import loadmat


def main(before_path: str, after_path: str) -> None:
    before, after = (loadmat(path, simplify_cells=True) for path in (before_path, after_path))
    remaining = [name for name in before["image_names"] if not name.startswith("Zoë/")]
    # The removal refits the method, so the enrolled images now have columns too.
    assert list(after["image_names"]) == [*remaining, "1.pgm", "2.pgm"]
    assert after["H"].shape[1] == len(remaining) + 2
    labels = [after["people"][int(label) - 1] for label in after["labels"]]
    assert labels == [*(name.split("/")[0] for name in remaining), "😀", "😀"]


if __name__ == "__main__":
    main(*sys.argv[1:])
