"""Checks the output of `transform` against SciPy's NNLS. Arguments: FEATURES.npz FACTORS.mat IMAGE_DIRECTORY."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import loadmat
from scipy.optimize import nnls


def main(features_path: Path, factors_path: Path, image_directory: Path) -> None:
    file = np.load(features_path)
    bases = loadmat(factors_path)["W"]
    assert len(file["images"]) == len(list(image_directory.glob("*/*.pgm")))
    for features, name, label in zip(file["features"], file["images"], file["labels"], strict=True):
        assert Path(name).parent.name == label
        pixels = np.asarray(Image.open(image_directory / name)).ravel(order="F") / 255
        expected = nnls(bases, pixels)[0]
        np.testing.assert_allclose(features, expected, atol=0.01 * expected.max())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
