"""Saves one set of faces in many layouts, and checks what is read from each. Arguments: PROGRAM FACES."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csc_matrix


def make_cell_array(items: list[np.ndarray]) -> np.ndarray:
    array = np.empty(len(items), dtype=object)
    for i, item in enumerate(items):
        array[i] = item
    return array


def write_layouts(faces: np.ndarray, y: np.ndarray) -> list[str]:
    """`faces` is images x height x width, with equally many of each person, in order."""
    count, height, width = faces.shape
    people = len(set(y))
    by_rows = faces.reshape(count, -1)
    by_columns = faces.transpose(0, 2, 1).reshape(count, -1)
    by_person = faces.reshape(people, -1, height, width)
    # These two offsets cancel in the grey value.
    tint = np.array([-8.0, 0, 8 * 0.299 / 0.114])
    colour = faces[..., None] + tint
    half = count // 2 + 1
    matlab = {
        "cells": {"faces": make_cell_array(list(faces)), "labels": y},
        "cell_for_each_person": {"faces": make_cell_array([person.transpose(1, 2, 0) for person in by_person])},
        "struct": {"set": {"X": by_columns, "y": y}},
        "struct_array": {"set": np.array(list(zip(faces, y, strict=True)), dtype=[("image", "O"), ("person", "O")])},
        "four_axes": {"faces": by_person.transpose(2, 3, 1, 0)},
        "pixels_shots_people": {"faces": by_columns.reshape(people, -1, height * width).T},
        "label_last": {"data": np.c_[by_columns, y]},
        "label_first": {"data": np.c_[y, by_columns].T},
        "colour_planes": {"X": colour.transpose(0, 3, 2, 1).reshape(count, -1), "y": y},
        "colour_axis": {"X": colour.transpose(1, 2, 3, 0), "y": y},
        "parts": {"Xtrain": by_columns[:half], "ytrain": y[:half], "Xtest": by_columns[half:], "ytest": y[half:]},
    }
    for name, variables in matlab.items():
        savemat(f"{name}.mat", variables, do_compression=True)
    savemat("sparse.mat", {"fea": csc_matrix(by_columns.astype(float)), "gnd": y.astype(float)}, format="4")
    np.save("faces.npy", (faces / 255).astype(">f4"))
    np.save("faces_target.npy", y)
    np.save("people_first.npy", by_person)
    np.savez_compressed("flat.npz", data=np.asfortranarray(by_rows), names=y.astype(str))
    np.savez("triples.npz", X=colour.reshape(count, -1), y=y)
    np.savez("channels_last.npz", X=colour, y=y)
    np.savetxt("plain.txt", np.c_[by_rows, y])
    header = ",".join(["label"] + [f"pixel{i}" for i in range(height * width)])
    np.savetxt("header.csv", np.c_[y, by_rows], "%d", ",", header=header, comments="")
    rows = [f"{person};{' '.join(map(str, row))}\r\n" for person, row in zip(y, by_rows, strict=True)]
    Path("packed.csv").write_text("My faces\r\nperson;pixels\r\n" + "".join(rows))
    others = "sparse.mat faces.npy people_first.npy flat.npz triples.npz channels_last.npz plain.txt header.csv"
    return [f"{name}.mat" for name in matlab] + others.split() + ["packed.csv"]


def main(program: str, directory: str) -> None:
    files = sorted(Path(directory).glob("*/*.pgm"))
    faces = np.stack([np.asarray(Image.open(file)) for file in files])
    y = np.array([int(file.parent.name) for file in files])
    wrong = []
    for name in write_layouts(faces, y):
        line = [program, "train", name, "--method", "none", "--preprocess", "none", "--classifier", "knn", "-o", "m"]
        if subprocess.run(line, check=False, stdout=subprocess.DEVNULL).returncode != 0:
            wrong.append(name)
            continue
        with np.load("m") as model:
            manifest = json.loads(model["manifest.json"])
            read = [model[image["thumbnail"]] for image in manifest["images"]]
        people = [manifest["people"][image["person"]] for image in manifest["images"] if image["person"] >= 0]
        if people != list(y.astype(str)) or not np.array_equal(read, faces):
            wrong.append(name)
    assert not wrong, wrong


if __name__ == "__main__":
    main(*sys.argv[1:])
