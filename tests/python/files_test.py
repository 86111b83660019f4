"""The loaders, on the files of every release."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from facefactor import compute_cmc, load_model, load_results

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize("path", sorted(STORED.rglob("*.ffmodel")), ids=lambda path: str(path.relative_to(STORED)))
def test_model_loads_as_arrays(path: Path) -> None:
    model = load_model(path)
    archive = np.load(path)
    assert len(model.labels) == len(model.image_names) >= len(model.codes)
    assert model.labels.max() < len(model.people)
    for name, factor in model.factors.items():
        assert_array_equal(factor, archive[f"factors/{name}"])
    for component, basis in zip(model.components, archive["bases/images"].T, strict=True):
        assert_array_equal(component.reshape(model.image_shape), basis.reshape(model.image_shape, order="F"))


def test_model_components_are_upright() -> None:
    model = load_model(STORED / "0.2.0/model.ffmodel")
    face = np.asarray(Image.open(STORED / "0.2.0/faces" / model.image_names[0]))
    assert np.corrcoef(model.codes[0] @ model.components, face.ravel())[0, 1] > 0.8


@pytest.mark.parametrize("path", sorted(STORED.rglob("cells")), ids=lambda path: str(path.relative_to(STORED)))
def test_result_scores_give_the_tables_accuracy(path: Path) -> None:
    results = load_results(path.parent)
    cells = [cell for cell in results.cells if cell is not None]
    accuracies = [np.mean([compute_cmc(split["scores"], split["truth"])[0] for split in cell.splits]) for cell in cells]
    assert_allclose(accuracies, results.table["accuracy_mean"], atol=1e-5)
    assert [cell.settings for cell in cells] == list(results.table["settings"])


def test_invalid_files_raise_value_error(tmp_path: Path) -> None:
    content = (STORED / "0.2.0/model.ffmodel").read_bytes()
    (tmp_path / "truncated").write_bytes(content[:-100])
    (tmp_path / "corrupt").write_bytes(content[:6000] + b"1234" + content[6004:])
    for path in (tmp_path / "truncated", tmp_path / "corrupt", STORED / "0.2.0/project.ffproject", tmp_path):
        with pytest.raises(ValueError, match="cannot be read as a FaceFactor model"):
            load_model(path)
    with pytest.raises(ValueError, match="not a result directory"):
        load_results(tmp_path)


def test_cells_match_the_rows_of_the_last_run(tmp_path: Path) -> None:
    shutil.copytree(STORED / "0.1.0/results", tmp_path, dirs_exist_ok=True)
    shutil.copytree(STORED / "0.2.0/results", tmp_path, dirs_exist_ok=True)
    (tmp_path / "cells/3275d00b665346f84f52126c77ce0055.zip").unlink()
    assert [cell is None for cell in load_results(tmp_path).cells] == [True, False]


def test_cmc_counts_ties_against_the_true_class() -> None:
    assert_allclose(compute_cmc([[3, 1, 2], [1, 1, 0], [0, 2, 1], [5, 5, 5]], [0, 1, 0, -1]), [1 / 3, 2 / 3, 1])
    with pytest.raises(ValueError, match="'true_indices' must be 1 integers from -1 to 1"):
        compute_cmc([[1, 2]], [2])
