#!/usr/bin/env python3
"""Times `facefactor-cli inspect` beside a Pillow loop over the same generated files, with the peak memory of each."""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

LEAST_SPEEDUP = 2.0
MOST_MEGABYTES = 1000.0
IMAGES_PER_PERSON = 10

# What a Python user would write, ending with the same grey pixels in memory. It times itself, so that starting
# Python is not held against it.
PILLOW_LOOP = """
import math, pathlib, sys, time
import numpy as np
from PIL import Image
start = time.perf_counter()
paths = sorted(pathlib.Path(sys.argv[1]).glob("*/*"))
most_pixels = min(2**17, 2**29 // len(paths))
images = []
for path in paths:
    with Image.open(path) as image:
        scale = min(1.0, math.sqrt(most_pixels / (image.width * image.height)))
        grey = image.convert("L")
        if scale < 1:
            grey = grey.resize((int(image.width * scale), int(image.height * scale)), Image.Resampling.BOX)
        images.append(np.asarray(grey))
print(time.perf_counter() - start)
"""


@dataclass(frozen=True)
class Case:
    count: int
    width: int
    height: int
    extension: str
    mode: str

    def __str__(self) -> str:
        return f"{self.count} {self.extension} {self.mode} {self.width}x{self.height}"


CASES = [
    *(
        Case(count, *kind)
        for count in (2000, 20000)
        for kind in ((92, 112, "pgm", "L"), (92, 112, "png", "L"), (250, 250, "jpeg", "RGB"))
    ),
    Case(500, 4000, 3000, "jpeg", "RGB"),
]


@dataclass(frozen=True)
class Measurement:
    output: str
    seconds: float
    megabytes: float


def make_image(case: Case, random: np.random.Generator) -> bytes:
    """Smooth shapes under a fine grain, which compress about as a photo does."""
    shapes = Image.fromarray(random.integers(0, 256, (12, 12, 3), dtype=np.uint8))
    image = shapes.resize((case.width, case.height), Image.Resampling.BICUBIC).convert(case.mode)
    pixels = np.asarray(image).astype(np.int16)
    pixels += random.integers(-6, 7, pixels.shape, dtype=np.int16)
    encoded = io.BytesIO()
    file_format = "ppm" if case.extension == "pgm" else case.extension
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(encoded, file_format, quality=90)
    return encoded.getvalue()


def generate_files(case: Case, directory: Path) -> None:
    """Hard links repeat the pictures, which spares the disk and changes nothing for a decoder."""
    random = np.random.default_rng(1)
    distinct = case.count // 100
    paths = [directory / f"s{i // IMAGES_PER_PERSON}" / f"{i}.{case.extension}" for i in range(case.count)]
    for i, path in enumerate(paths):
        path.parent.mkdir(exist_ok=True)
        if i < distinct:
            path.write_bytes(make_image(case, random))
        else:
            path.hardlink_to(paths[i % distinct])


def measure(command: list[str]) -> Measurement:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed.")
    return Measurement(output, time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


def compare_case(case: Case, cli: Path, repeats: int) -> bool:
    """Prints a row with the best of `repeats` runs, and returns whether it meets the targets."""
    with tempfile.TemporaryDirectory() as directory:
        # A child's peak memory starts at its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as worker:
            worker.submit(generate_files, case, Path(directory)).result()
        ours = min(
            (measure([str(cli), "inspect", directory, "--json"]) for _ in range(repeats)), key=lambda m: m.seconds
        )
        loops = [measure([sys.executable, "-c", PILLOW_LOOP, directory]) for _ in range(repeats)]
    if json.loads(ours.output)["images"] != case.count:
        sys.exit(f"Not every image of '{case}' was read.")
    pillow_seconds = min(float(loop.output) for loop in loops)
    speedup = pillow_seconds / ours.seconds
    print(
        f"| {case} | {ours.seconds:.2f} s | {ours.megabytes:.0f} MB "
        f"| {pillow_seconds:.2f} s | {loops[0].megabytes:.0f} MB | {speedup:.1f} |",
        flush=True,
    )
    return speedup >= LEAST_SPEEDUP and ours.megabytes < MOST_MEGABYTES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, default=Path(__file__).parents[2] / "build/bin/facefactor-cli")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="", help="run the cases whose title contains this text")
    arguments = parser.parse_args()
    print("| Images | FaceFactor | peak | Pillow | peak | times faster |\n|---|---|---|---|---|---|")
    met = [compare_case(case, arguments.cli, arguments.repeats) for case in CASES if arguments.only in str(case)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
