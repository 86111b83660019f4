"""Measures each method's own idea against the same method without it."""

import os
import subprocess

from harness import CLI

if __name__ == "__main__":
    subprocess.run(
        [CLI.with_name("tables_bench"), "ablation"], env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, check=True
    )
