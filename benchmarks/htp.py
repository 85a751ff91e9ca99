"""Times the HTP's host executor beside the CPU backend, in alternating bursts.

It prints a Markdown table of the CPU backend's median time over the executor's.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from bursts import MIN_RUNS, time_baton
from workloads import ROOT, Workload

ROUNDS = 5
BURST_MICROSECONDS = 150_000


def measure(baton: Path, workload: Workload, threads: int) -> list[float]:
    """The CPU's time and the executor's, in microseconds."""
    bursts: dict[str, list[float]] = {"cpu": [], "htp": []}
    with tempfile.TemporaryDirectory() as scratch:
        inputs = workload.input_files(Path(scratch))
        for _ in range(ROUNDS + 1):
            for delegate, times in bursts.items():
                runs = max(MIN_RUNS, round(BURST_MICROSECONDS / times[-1])) if times else 1
                times.append(time_baton(baton, workload.model, inputs, threads, runs, delegate))
    return [statistics.median(times[1:]) for times in bursts.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help="model files or case folders")
    parser.add_argument("--baton", type=Path, default=ROOT / "build" / "baton")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    print(
        "| Model | CPU (ms) | htp (ms) | Share of the CPU's speed |\n| --- | ---: | ---: | ---: |"
    )
    shares = []
    for workload in map(Workload, args.models):
        cpu, htp = measure(args.baton, workload, args.threads)
        shares.append(cpu / htp)
        print(f"| `{workload.name}` | {cpu / 1e3:.3f} | {htp / 1e3:.3f} | {shares[-1]:.2f} |")
    print(f"| Geometric mean | | | **{statistics.geometric_mean(shares):.2f}** |")


if __name__ == "__main__":
    main()
