"""A photo from file to answer with the face network, beside the package face_recognition, and a group photo."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import face_recognition
import numpy as np
from harness import CLI, Data, Floats, print_header, print_row, run_cli, time_call, use_face_network
from PIL import Image

PROBES = 200


def embed_with_peer(path: Path) -> list[Floats]:
    faces: list[Floats] = face_recognition.face_encodings(face_recognition.load_image_file(path))
    return faces


def draw_collage(photos: list[Path], target: Path) -> None:
    """12 megapixels, with faces of 100 to 300 pixels that are turned by up to 25 degrees."""
    random = np.random.default_rng(1)
    collage = Image.new("RGB", (4000, 3000), "grey")
    for place, photo in enumerate(photos):
        zoom = random.uniform(100, 300) / 110
        face = Image.open(photo).convert("RGBA").crop((40, 30, 210, 220)).resize((int(170 * zoom), int(190 * zoom)))
        face = face.rotate(random.uniform(-25, 25), Image.Resampling.BILINEAR, expand=True)
        collage.paste(
            face, (333 + 666 * (place % 6) - face.width // 2, 300 + 600 * (place // 6) - face.height // 2), face
        )
    collage.save(target, quality=90)


def main() -> None:
    use_face_network()
    everyone = [sorted(directory.iterdir()) for directory in sorted(Path(Data("lfw").get_path()).iterdir())]
    enrolled = [photos for photos in everyone if len(photos) >= 4][:30]
    probes = [photos[-1] for photos in everyone[-PROBES:]]
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for photos in enrolled:
            (directory / "class" / photos[0].parent.name).mkdir(parents=True)
            for photo in photos[:3]:
                shutil.copy(photo, directory / "class" / photo.parent.name)
        model = directory / "class.ffmodel"
        run_cli("train", directory / "class", "--method", "auto", "--network", "dlib", "-o", model)
        known = [face for photos in enrolled for face in embed_with_peer(photos[0])[:1]]

        print_header("Work", "FaceFactor", "face_recognition", "Times as fast")
        ours = time_call(lambda: run_cli("recognize", model, *probes, "--threads", 1))[0]
        theirs = time_call(
            lambda: [face_recognition.face_distance(known, face) for p in probes for face in embed_with_peer(p)]
        )[0]
        print_row("A photo, ms", f"{1000 * ours / PROBES:.1f}", f"{1000 * theirs / PROBES:.1f}", f"{theirs / ours:.1f}")

        ours = float(subprocess.run([CLI.with_name("network_bench"), "dlib"], check=True, capture_output=True).stdout)
        chip = np.asarray(Image.open(probes[0]).convert("RGB").resize((150, 150)))
        encoder = face_recognition.api.face_encoder
        theirs = 10 * time_call(lambda: [encoder.compute_face_descriptor(chip) for _ in range(100)])[0]
        print_row(
            "The network for one face (ours with its mirror image), ms",
            f"{ours:.1f}",
            f"{theirs:.1f}",
            f"{theirs / ours:.1f}",
        )

        draw_collage([photos[3] for photos in enrolled], directory / "group.jpg")
        ours, answer = time_call(lambda: run_cli("recognize", model, directory / "group.jpg", "--attendance"))
        print_row(f"A group photo on all cores, naming {len(answer['present'])} of 30, s", f"{ours:.2f}", "", "")


if __name__ == "__main__":
    main()
