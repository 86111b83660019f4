"""Times a 12-megapixel photo in the window, and a cropped ORL probe beside OpenCV's Eigenfaces."""

import importlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
from harness import CLI
from PIL import Image

DATA = Path(os.environ.get("FACEFACTOR_DATA", ""))
ROUNDS = 5


def time_recognition(model: Path, probes: list[Path]) -> float:
    """The whole command, on one thread."""
    start = time.perf_counter()
    subprocess.run([CLI, "recognize", str(model), *map(str, probes), "--threads", "1"], check=True, capture_output=True)
    return time.perf_counter() - start


def time_eigenfaces(training: list[Path], probes: list[Path]) -> str:
    """Prediction alone, for images that are already in memory."""
    # Importing it adds its libraries to the environment, where our programs would load them in place of Debian's.
    with patch.dict(os.environ):
        cv2 = importlib.import_module("cv2")  # By name, so that checking types does not need it.
    recogniser = cv2.face.EigenFaceRecognizer_create()
    labels = np.array([int(file.parent.name[1:]) for file in training])
    recogniser.train([np.asarray(Image.open(file)) for file in training], labels)
    images = [np.asarray(Image.open(file)) for file in probes]
    rounds = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        for image in images:
            recogniser.predict(image)
        rounds.append((time.perf_counter() - start) / len(images))
    return f"{1000 * statistics.median(rounds):.2f} ms a probe (OpenCV {cv2.__version__})"


def main() -> None:
    """Trains on the first five images of each person."""
    files = sorted((DATA / "orl").glob("*/*.pgm"))
    if not files:
        sys.exit("Set FACEFACTOR_DATA to the directory of real faces.")
    training = [file for file in files if int(file.stem) <= 5]
    probes = [file for file in files if int(file.stem) > 5]
    print("Eigenfaces:", time_eigenfaces(training, probes))
    with tempfile.TemporaryDirectory() as name:
        faces, model, photo = Path(name, "faces"), Path(name, "model"), Path(name, "photo.jpg")
        for file in training:
            (faces / file.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, faces / file.parent.name)
        Image.open(min((DATA / "photos").glob("*.jpg"))).resize((4000, 3000)).save(photo, quality=92)
        for method in ("gkbnnmf", "auto"):
            subprocess.run([CLI, "train", faces, "--method", method, "-o", model], check=True, capture_output=True)
            # The difference leaves out starting the program and loading the model.
            extra = [time_recognition(model, probes * 3) - time_recognition(model, probes) for _ in range(ROUNDS)]
            print(f"{method}: {1000 * statistics.median(extra) / (2 * len(probes)):.2f} ms a probe, with reading")
            print(f"{method}, 12 megapixels in the window:", end=" ", flush=True)
            window = [str(CLI.with_name("recognize_page_bench")), str(model), str(photo)]
            subprocess.run(window, check=True, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"})


if __name__ == "__main__":
    main()
