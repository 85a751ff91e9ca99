"""Runs the programs of export_classifiers.py, and checks their outputs and their layout.

Usage: check_classifiers.py BATON FOLDER
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np


def run(baton: str, command: str, case: Path, *options: str | Path) -> None:
    arguments = [baton, command, case / "model.pte", "--input", case / "input_0.npy", *options]
    if subprocess.run(arguments, stdout=subprocess.DEVNULL, check=False).returncode != 0:
        sys.exit(f"{case.name}: baton {command} failed")


def largest_error(baton: str, case: Path, scratch: Path) -> float:
    run(baton, "run", case, "--output-dir", scratch)
    got, expected = np.load(scratch / "output_0.npy"), np.load(case / "output_0.npy")
    if (got.dtype, got.shape) != (expected.dtype, expected.shape):
        sys.exit(f"{case.name}: the output is {got.dtype} {got.shape}, and PyTorch's is not")
    return float(np.abs(got - expected).max())


def count_inner_transposes(baton: str, case: Path, scratch: Path) -> int:
    """Those between the first convolution and the last."""
    # The report has only names, which differ by exporter. The trace says what each kernel does.
    run(baton, "bench", case, "--runs", "1", "--trace", scratch / "trace.json")
    events = json.loads((scratch / "trace.json").read_text())["traceEvents"]
    kernels = [event["args"] for event in events]
    convolutions = [
        index
        for index, kernel in enumerate(kernels)
        if kernel["algorithm"].startswith("gemm") and len(kernel["output_shape"]) == 4
    ]
    if not convolutions:
        sys.exit(f"{case.name}: the trace shows no convolution")
    between = kernels[convolutions[0] : convolutions[-1]]
    return sum(kernel["algorithm"] == "transpose" for kernel in between)


def check(baton: str, case: Path) -> bool:
    spec = json.loads((case / "case.json").read_text())
    with tempfile.TemporaryDirectory() as scratch:
        share = largest_error(baton, case, Path(scratch)) / spec["atol"][0]
        transposes = count_inner_transposes(baton, case, Path(scratch))
    allowed, unit = spec["allowed"]
    # An error of a whole number of steps is a difference of rounded floats.
    passed = round(share, 4) <= 1 and transposes == 0
    print(
        f"{'ok' if passed else 'FAILED':6} {case.name:30} off by {share * allowed:.2g} {unit}"
        f" (allowed {allowed:g}); {transposes} transposes between convolutions"
    )
    return passed


def main(baton: str, folder: Path) -> None:
    cases = sorted(spec.parent for spec in folder.glob("*/case.json"))
    if not cases:
        sys.exit(f"{folder} has no programs")
    if failed := sum(not check(baton, case) for case in cases):
        sys.exit(f"{failed} of {len(cases)} programs failed")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
