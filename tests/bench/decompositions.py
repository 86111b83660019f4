"""Times the decompositions in core/linalg beside those of Eigen and Spectra."""

import subprocess

from harness import CLI, print_header

if __name__ == "__main__":
    print_header("Job and peer", "Rows", "Our seconds", "The peer's, over ours", "Difference")
    subprocess.run([CLI.with_name("decompositions_bench")], check=True)
