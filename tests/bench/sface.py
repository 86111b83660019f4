"""SFace's forward pass on one thread, beside ONNX Runtime."""

import subprocess

import numpy as np
import onnxruntime
from harness import CLI, Data, print_header, print_row, time_call, use_face_network

ROUND_COUNT = 100


def main() -> None:
    use_face_network()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(Data("networks/face_recognition_sface_2021dec.onnx").get_path(), options)
    inputs = {"data": np.random.default_rng(1).uniform(0, 255, (1, 3, 112, 112)).astype(np.float32)}
    session.run(None, inputs)
    print_header("FaceFactor, ms", "ONNX Runtime, ms", "Times as fast")
    for _ in range(3):
        ours = float(subprocess.run([CLI.with_name("network_bench"), "sface"], check=True, capture_output=True).stdout)
        theirs = 1000 * time_call(lambda: [session.run(None, inputs) for _ in range(ROUND_COUNT)])[0] / ROUND_COUNT
        print_row(f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.2f}")


if __name__ == "__main__":
    main()
