"""What a user sees first: the notebook, and the types in an editor."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from PIL import Image

NOTEBOOK = Path(__file__).parents[2] / "examples/orl_faces.ipynb"


def write_orl_layout(directory: Path) -> None:
    """Eight people with ten noisy images each."""
    random = np.random.default_rng(0)
    for person in range(1, 9):
        (directory / f"s{person}").mkdir(parents=True)
        pattern = np.kron(random.uniform(0, 200, (7, 4)), np.ones((4, 6)))
        for number in range(1, 11):
            pixels = (pattern + random.uniform(0, 55, pattern.shape)).astype(np.uint8)
            Image.fromarray(pixels).save(directory / f"s{person}/{number}.pgm")


@pytest.mark.filterwarnings("ignore:.*non-interactive")
@pytest.mark.parametrize("source", ["synthetic", "orl"])
def test_notebook_goes_from_images_to_bases_and_cmc(
    source: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    if source == "synthetic":
        write_orl_layout(tmp_path / "orl")
        monkeypatch.setenv("FACEFACTOR_DATA", str(tmp_path))
    elif "FACEFACTOR_DATA" not in os.environ:
        pytest.skip("FACEFACTOR_DATA is not set")
    monkeypatch.setenv("MPLBACKEND", "agg")
    variables: dict[str, Any] = {}
    for cell in json.loads(NOTEBOOK.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), variables)
    assert variables["model"].components_.shape == (40, variables["X"].shape[1])
    assert variables["cmc"][0] > 0.8
    assert variables["cmc"][-1] == 1
    assert len(variables["plt"].get_fignums()) == 2
    variables["plt"].close("all")


def test_type_checker_sees_generated_classes(tmp_path: Path) -> None:
    (tmp_path / "user.py").write_text(
        "from facefactor import GKBNNMF\n"
        "reveal_type(GKBNNMF(4, kernel_degree=2).fit([[1.0]]).n_iter_)\n"
        "GKBNNMF(solver='slow')\n"
    )
    command = [sys.executable, "-m", "mypy", "--cache-dir=/dev/null", "user.py"]
    lines = subprocess.run(command, cwd=tmp_path, check=False, capture_output=True, text=True).stdout.splitlines()
    assert lines[0].startswith("user.py:2: note: Revealed type is")
    assert lines[0].endswith('int"')
    assert lines[1].startswith('user.py:3: error: Argument "solver" to "GKBNNMF" has incompatible type')
