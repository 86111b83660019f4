"""Measures the accuracy figures of docs/recognition.md. Arguments: the methods to try on ORL, if not all."""

import os
import random
import sys
import tempfile
from pathlib import Path

from harness import run_cli
from PIL import Image

SPLITS = 4
METHODS = ["auto", "gkbnnmf", "regnmf", "dgnmf", "swnmf"]
DATA = Path(os.environ.get("FACEFACTOR_DATA", ""))

Probes = list[tuple[Path, str]]


def paste_face(face: Path, target: Path, draw: random.Random) -> Path:
    """Puts the face on a picture of soft blotches, at 0.7 to 3 times its size and turned up to 10 degrees."""
    picture = Image.frombytes("L", (16, 12), draw.randbytes(192)).resize((640, 480), Image.Resampling.BICUBIC)
    scale = draw.uniform(0.7, 3)
    layer = Image.open(face).convert("RGBA").resize((round(92 * scale), round(112 * scale)))
    layer = layer.rotate(draw.uniform(-10, 10), Image.Resampling.BICUBIC, expand=True)
    picture.paste(layer, (draw.randrange(640 - layer.width), draw.randrange(480 - layer.height)), layer)
    picture.save(target)
    return target


def measure_rates(model: Path, known: Probes, strangers: list[Path]) -> dict[str, float]:
    """The shares of known people ranked first and named rightly, and of strangers given any name."""
    answers = run_cli("recognize", model, *(file for file, _ in known), *strangers, "--top", 1)
    pairs = list(zip(answers, (name for _, name in known), strict=False))
    return {
        "first": sum(name in [c["person"] for c in answer["candidates"]] for answer, name in pairs) / len(known),
        "named": sum(answer["person"] == name for answer, name in pairs) / len(known),
        "strangers": sum(answer["person"] is not None for answer in answers[len(known) :]) / len(strangers),
    }


def measure_orl(method: str, split: int, directory: Path) -> dict[str, dict[str, float]]:
    """Trains on 5 images of 30 people. Tries crops, every second one pasted, and 3 people enrolled afterwards."""
    draw = random.Random(split)
    people = draw.sample(sorted(path for path in (DATA / "orl").iterdir() if path.is_dir()), 40)
    images = [draw.sample(sorted(person.glob("*.pgm")), 10) for person in people]
    for image in (image for own in images[:30] for image in own[:5]):
        (directory / "train" / image.parent.name).mkdir(parents=True, exist_ok=True)
        (directory / "train" / image.parent.name / image.name).write_bytes(image.read_bytes())
    model = directory / "model"
    run_cli("train", directory / "train", "--method", method, "-o", model)
    known = [(image, image.parent.name) for own in images[:30] for image in own[5:]]
    strangers = [image for own in images[30:] for image in own]
    figures = {"cropped": measure_rates(model, known, strangers)}
    if method in METHODS[:2]:
        figures["half, cropped"] = measure_rates(model, known[::2], strangers[::2])
        figures["half, pasted"] = measure_rates(
            model,
            [(paste_face(file, directory / f"known{i}.bmp", draw), name) for i, (file, name) in enumerate(known[::2])],
            [paste_face(file, directory / f"stranger{i}.bmp", draw) for i, file in enumerate(strangers[::2])],
        )
    for own in images[30:33]:
        run_cli("enroll", model, own[0].parent.name, *own[:5])
    enrolled = [(image, image.parent.name) for own in images[30:33] for image in own[5:]]
    figures["enrolled later"] = measure_rates(model, enrolled, strangers[30:])
    return figures


def report_uncropped() -> None:
    """Counts the photos in which a face is found, and evaluates on the uncropped Yale faces."""
    with tempfile.TemporaryDirectory() as directory:
        model = Path(directory) / "model"
        run_cli("train", DATA / "orl", "--method", "pca", "-o", model)
        for name in ("photos", "yale"):
            answers = run_cli("recognize", model, DATA / name)
            counts = [sum(face["detected"] for face in answer["faces"]) for answer in answers]
            print(
                f"{name}: a face in {sum(n > 0 for n in counts)} of {len(counts)}, more in {sum(n > 1 for n in counts)}"
            )
    report = run_cli("evaluate", DATA / "yale", "--method", "auto", "--train-per-person", 5, "--repeats", SPLITS)
    print(f"yale, auto, {report['pipeline']['preprocess'][0]}: {100 * report['accuracy_mean']:.1f}%")


def main() -> None:
    """Prints the figures for each method."""
    if not (DATA / "orl").is_dir():
        sys.exit("Set FACEFACTOR_DATA to the directory of real faces.")
    if not sys.argv[1:]:
        report_uncropped()
    for method in sys.argv[1:] or METHODS:
        splits = []
        for split in range(SPLITS):
            with tempfile.TemporaryDirectory() as directory:
                splits.append(measure_orl(method, split, Path(directory)))
        for case, keys in splits[0].items():
            means = (f"{key} {100 * sum(each[case][key] for each in splits) / SPLITS:.1f}%" for key in keys)
            print(f"orl, {method}, {case}:", ", ".join(means), flush=True)


if __name__ == "__main__":
    main()
