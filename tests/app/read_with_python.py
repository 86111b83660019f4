"""Checks a model and its export with NumPy, SciPy and Pillow alone. Arguments: MODEL EXPORT DATASET."""

import json
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import loadmat


def main(model_path: str, export_path: str, dataset: str) -> None:
    model = np.load(model_path)
    manifest = json.loads(model["manifest.json"])
    exported = loadmat(export_path)
    for name in ("W", "H"):
        np.testing.assert_array_equal(exported[name], model[manifest["factors"][name]])

    names = [image["name"] for image in manifest["images"]]
    assert [str(cell[0]) for cell in exported["image_names"].ravel()] == names
    people = [str(cell[0]) for cell in exported["people"].ravel()]
    assert people == manifest["people"]
    assert [people[int(label) - 1] for label in exported["labels"].ravel()] == [name.split("/")[0] for name in names]

    faces = [np.asarray(Image.open(Path(dataset) / name)) for name in names]
    assert tuple(exported["image_size"].ravel()) == faces[0].shape
    np.testing.assert_array_equal(model[manifest["images"][0]["thumbnail"]], faces[0])
    x = np.stack([face.ravel(order="F") / 255 for face in faces], axis=1)
    error = np.linalg.norm(x - exported["W"] @ exported["H"]) / np.linalg.norm(x)
    np.testing.assert_allclose(error, manifest["relative_error"], rtol=1e-3)


if __name__ == "__main__":
    main(*sys.argv[1:])
