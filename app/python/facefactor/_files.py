"""Reads the application's models and result directories, which are ZIP files of JSON and .npy arrays."""

import csv
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MODEL_FORMAT = "facefactor-model"
_MAX_MODEL_VERSION = 2
# The entries of a split or a clustering that are lists of indices.
_INDEX_LISTS = ("train", "test", "left_out", "people", "truth", "groups", "baseline_groups")
# The columns of results.csv that are text even if they look like numbers.
_TEXT_COLUMNS = ("method", "failure", "dataset", "fingerprint", "version", "settings")


@dataclass(frozen=True)
class StoredModel:
    """A .ffmodel file."""

    method: str
    settings: dict[str, str]
    image_shape: tuple[int, int]
    """The height and width after preprocessing."""
    components: NDArray[np.float32] = field(repr=False)
    """Of shape (n_components, height * width), in C order: components[0].reshape(image_shape) is upright."""
    codes: NDArray[np.float32] = field(repr=False)
    """Of shape (n_training_images, n_components)."""
    people: NDArray[np.str_] = field(repr=False)
    labels: NDArray[np.int64] = field(repr=False)
    """For each training image and then each enrolled one, its index in people, or -1."""
    image_names: NDArray[np.str_] = field(repr=False)
    factors: dict[str, NDArray[np.float32]] = field(repr=False)
    """As stored: an image is a column, with its pixels in Fortran order."""
    manifest: dict[str, Any] = field(repr=False)
    """Every entry of the file, with its arrays loaded."""


@dataclass(frozen=True)
class StoredCell:
    """One method at one point of an experiment's grid."""

    settings: str
    failure: str
    """The error message; empty on success."""
    splits: list[dict[str, Any]] = field(repr=False)
    """Each has scores of shape (n_probes, n_people), each probe's column as truth, and the indices train and test."""
    clusterings: list[dict[str, Any]] = field(repr=False)
    """For each seed of a clustering, groups holds each image's cluster."""
    manifest: dict[str, Any] = field(repr=False)
    """Every entry of the cell's file, with its arrays loaded."""


@dataclass(frozen=True)
class StoredResults:
    """A result directory."""

    table: dict[str, NDArray[Any]]
    """The columns of results.csv, with NaN for an empty number; empty if the run has not written it yet."""
    cells: list[StoredCell | None]
    """For each row of the table; None if the cell is unfinished."""


@contextmanager
def _report_corruption(path: Path, expected: str) -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        EOFError,
        IsADirectoryError,
        LookupError,
        TypeError,
        AttributeError,
        ValueError,
    ) as error:
        raise ValueError(f"'{path}' cannot be read as {expected}: {error}") from error


def _load_array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(f"{name}.npy") as member:
        return np.lib.format.read_array(member, allow_pickle=False)


def _load_entry(archive: zipfile.ZipFile, entry: Any, path: str, members: set[str]) -> Any:  # noqa: ANN401
    """Replaces each array's name, which is its own path in the manifest, with the array."""
    prefix = f"{path}/" if path else ""
    if isinstance(entry, dict):
        return {key: _load_entry(archive, value, prefix + key, members) for key, value in entry.items()}
    if isinstance(entry, list):
        return [_load_entry(archive, value, f"{prefix}{index}", members) for index, value in enumerate(entry)]
    return _load_array(archive, path) if entry == path and f"{path}.npy" in members else entry


def _load_manifest(archive: zipfile.ZipFile, name: str) -> dict[str, Any]:
    return dict(_load_entry(archive, json.loads(archive.read(name)), "", set(archive.namelist())))


def load_model(path: str | PathLike[str]) -> StoredModel:
    """Reads a .ffmodel file. Raises ValueError if it is of another type, corrupt or from a newer release."""
    with _report_corruption(Path(path), "a FaceFactor model"), zipfile.ZipFile(path) as archive:
        manifest = _load_manifest(archive, "manifest.json")
        if manifest["format"] != _MODEL_FORMAT:
            raise ValueError(f"its format is '{manifest['format']}'.")
        if manifest["version"] > _MAX_MODEL_VERSION:
            raise ValueError(
                f"its version is {manifest['version']}, but must be at most {_MAX_MODEL_VERSION}. Upgrade facefactor."
            )
        height, width = manifest["input_size"]["height"], manifest["input_size"]["width"]
        bases = manifest["bases"]["images"]
        return StoredModel(
            method=manifest["pipeline"]["method"],
            settings=manifest["pipeline"]["settings"],
            image_shape=(height, width),
            components=bases.T.reshape(-1, width, height).transpose(0, 2, 1).reshape(-1, height * width),
            codes=manifest["codes"].T,
            people=np.array(manifest["people"], np.str_),
            labels=np.array([image["person"] for image in manifest["images"]], np.int64),
            image_names=np.array([image["name"] for image in manifest["images"]], np.str_),
            factors=manifest["factors"],
            manifest=manifest,
        )


def _load_cell(path: Path) -> StoredCell:
    with _report_corruption(path, "a cell of an experiment"), zipfile.ZipFile(path) as archive:
        manifest = _load_manifest(archive, "cell.json")
        splits, clusterings = manifest["splits"], manifest.get("groupings", [])
        for number, split in enumerate(splits, 1):
            # Release 0.1.0 did not name the scores in the manifest.
            split["scores"] = (split["scores"] if "scores" in split else _load_array(archive, f"scores{number}")).T
        for entries in splits + clusterings:
            entries.update({key: np.array(entries[key], np.int64) for key in _INDEX_LISTS if key in entries})
        return StoredCell(manifest["settings"], manifest["failure"], splits, clusterings, manifest)


def _parse_column(name: str, texts: list[str]) -> NDArray[Any]:
    if name not in _TEXT_COLUMNS:
        for dtype in (np.int64, np.uint64, np.float64):
            try:
                return np.array([text or "nan" for text in texts], dtype)
            except (ValueError, OverflowError):
                continue
    return np.array(texts, np.str_)


def _load_table(path: Path) -> dict[str, NDArray[Any]]:
    with _report_corruption(path, "a table"), path.open(newline="", encoding="utf-8-sig") as file:
        header, *rows = filter(None, csv.reader(file))
        return {name: _parse_column(name, [row[index] for row in rows]) for index, name in enumerate(header)}


def load_results(directory: str | PathLike[str]) -> StoredResults:
    """Reads the result directory of an experiment. Raises ValueError if it is none, or if a file is corrupt."""
    cell_directory, table_path = Path(directory, "cells"), Path(directory, "results.csv")
    if not cell_directory.is_dir():
        raise ValueError(f"'{directory}' is not a result directory: it has no subdirectory 'cells'.")
    table = _load_table(table_path) if table_path.exists() else {}
    plan_path = cell_directory / "plan.json"
    if plan_path.exists():
        # The directory may also hold the cells of earlier experiments.
        with _report_corruption(plan_path, "the plan of an experiment"):
            paths = [cell_directory / f"{cell['key']}.zip" for cell in json.loads(plan_path.read_bytes())["cells"]]
        return StoredResults(table, [_load_cell(path) if path.exists() else None for path in paths])
    # Release 0.1.0 stored no plan.
    cells = {cell.settings: cell for cell in map(_load_cell, sorted(cell_directory.glob("*.zip")))}
    return StoredResults(table, [cells.get(settings) for settings in table.get("settings", cells)])
