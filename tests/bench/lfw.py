"""Measures identification and sorting with the face network on news photos."""

import os
import subprocess

from harness import CLI

if __name__ == "__main__":
    subprocess.run(
        [CLI.with_name("tables_bench"), "lfw"], env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, check=True
    )
