"""Measures how often small groups are named and unusual strangers are not. Arguments: groups to draw, then methods."""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np
import scipy.io
from harness import COIL, print_header, print_row, run_cli
from PIL import Image, ImageOps
from recognition import DATA, Probes, measure_rates

Person = list[Path]


def draw_people(seed: int) -> list[Person]:
    draw = random.Random(seed)
    people = draw.sample(sorted(path for path in (DATA / "orl").iterdir() if path.is_dir()), 40)
    return [draw.sample(sorted(person.glob("*.pgm")), 10) for person in people]


def list_probes(people: list[Person], shots: slice) -> Probes:
    return [(image, image.parent.name) for own in people for image in own[shots]]


def train_model(people: list[Person], method: str, directory: Path) -> Path:
    for image, name in list_probes(people, slice(5)):
        (directory / "train" / name).mkdir(parents=True, exist_ok=True)
        (directory / "train" / name / image.name).write_bytes(image.read_bytes())
    run_cli("train", directory / "train", "--method", method, "-o", directory / "model")
    return directory / "model"


def measure_group(model: Path, people: list[Person], size: int) -> list[float]:
    """The shares of training photos and of new photos that are named rightly, and of strangers that are named."""
    strangers = [image for own in people[size:] for image in own]
    new = measure_rates(model, list_probes(people[:size], slice(5, 10)), strangers)
    return [
        measure_rates(model, list_probes(people[:size], slice(5)), strangers[:1])["named"],
        new["named"],
        new["strangers"],
    ]


def report_groups(method: str, groups: int) -> None:
    rows: dict[str, list[list[float]]] = {"2 people": [], "5 people": [], "5, then 20 enrolled": []}
    for seed in range(groups):
        people = draw_people(seed)
        with tempfile.TemporaryDirectory() as pair, tempfile.TemporaryDirectory() as directory:
            rows["2 people"].append(measure_group(train_model(people[:2], method, Path(pair)), people, 2))
            model = train_model(people[:5], method, Path(directory))
            rows["5 people"].append(measure_group(model, people, 5))
            if seed % 4 == 0:
                for own in people[5:25]:
                    run_cli("enroll", model, own[0].parent.name, *own[:5])
                rows["5, then 20 enrolled"].append(measure_group(model, people, 25))
    for case, figures in rows.items():
        own, new, strangers = 100 * np.array(figures).T
        print_row(method, case, *(f"{each:.1f}" for each in (own.min(), new.mean(), strangers.mean(), strangers.max())))


def write_out_of_distribution_probes(people: list[Person], directory: Path) -> dict[str, list[Path]]:
    faces = [Image.open(image) for own in people for image in own]
    objects = scipy.io.loadmat(COIL.get_path())["X"][::8].reshape(-1, 32, 32)
    pictures = {
        "dark": [face.point(lambda grey: grey // 2) for face in faces],
        "covered": [face.crop((0, 0, 92, 62)).crop((0, 0, 92, 112)) for face in faces],
        "framed otherwise": [ImageOps.fit(face, (112, 112)) for face in faces],
        "objects": [Image.fromarray((255 * each.T).astype(np.uint8)).resize((92, 112)) for each in objects],
    }
    files = {"photos": sorted((DATA / "photos").iterdir()), "lfw": sorted((DATA / "lfw").glob("*/*"))[::20]}
    for kind, images in pictures.items():
        files[kind] = [directory / f"{kind}{i}.png" for i in range(len(images))]
        for image, file in zip(images, files[kind], strict=True):
            image.save(file)
    return files


def report_out_of_distribution(method: str) -> None:
    people = draw_people(0)
    with tempfile.TemporaryDirectory() as directory:
        model = train_model(people[:30], method, Path(directory))
        for kind, files in write_out_of_distribution_probes(people[30:], Path(directory)).items():
            named = sum(any(face["person"] for face in each["faces"]) for each in run_cli("recognize", model, *files))
            print_row(method, f"30 people; {kind}", "", "", f"{100 * named / len(files):.1f}", "")


def main() -> None:
    print_header("Method", "Case", "Own photos, worst", "New photos", "Strangers", "Strangers, worst")
    for method in sys.argv[2:] or ["auto", "gkbnnmf", "nmf"]:
        report_groups(method, int(sys.argv[1]) if sys.argv[1:] else 20)
        report_out_of_distribution(method)


if __name__ == "__main__":
    main()
