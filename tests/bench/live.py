"""Frames per second in the window for a 720p clip of three moving faces, with a model of 30 people."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import CLI, Data, print_header, print_row, run_cli, use_face_network

PIPELINES = {
    "SFace": ["--method", "auto"],
    "dlib": ["--method", "auto", "--network", "dlib"],
    "PCA of detected faces": ["--method", "pca", "--preprocess", "detect"],
}


def main() -> None:
    use_face_network()
    everyone = [sorted(directory.iterdir()) for directory in sorted(Path(Data("lfw").get_path()).iterdir())]
    enrolled = [photos for photos in everyone if len(photos) >= 4][:30]
    probes = [photos[3] for photos in enrolled[:3]]
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for photos in enrolled:
            (directory / "class" / photos[0].parent.name).mkdir(parents=True)
            for photo in photos[:3]:
                shutil.copy(photo, directory / "class" / photo.parent.name)
        model = directory / "class.ffmodel"
        print_header("Model", "Result")
        for title, options in PIPELINES.items():
            run_cli("train", directory / "class", *options, "-o", model)
            arguments = [str(CLI.with_name("live_bench")), "-platform", "offscreen", str(model), *map(str, probes)]
            print_row(title, subprocess.run(arguments, check=True, capture_output=True, text=True).stdout.strip())


if __name__ == "__main__":
    main()
