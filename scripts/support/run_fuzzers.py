"""Runs the fuzzers that scripts/fuzz has built, and prints what each reached."""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# For each fuzzer, the code that it is meant to cover.
SUBJECTS = {
    "graph": r"src/(graph|runtime)/(?!cache)|kernels/(reference|cpu)/|delegates/gpu/common/"
    r"|delegates/htp/compiler/",
    "onnx": r"src/import/onnx/",
    "tflite": r"src/import/tflite/(?!metadata)",
    "pte": r"src/import/executorch/",
    "compiled_file": r"src/runtime/cache/|delegates/htp/(program|ports)",
    "context_binary": r"delegates/htp/executor/",
    "input_file": r"src/cli/(formats/(?!report)|array_|audio|image|inputs)",
    "metadata": r"src/import/(tflite/metadata|zip)|src/runtime/metadata",
}
BRIEF_SEEDS = 1000  # Their names are digests, so the first ones are a fair sample.
BRIEF_RUNS = 3000
LIMITS = ["-max_len=32768", "-timeout=30", "-malloc_limit_mb=256", "-rss_limit_mb=4096"]
FUNCTION = re.compile(r"^(?:UN)?COVERED_FUNC: hits: \d+ edges: (\d+)/(\d+) .* (\S+):\d+$", re.M)


def summarize(name: str, log: str) -> str:
    """A row of the table."""
    executions = int(re.findall(r"stat::number_of_executed_units: (\d+)", log)[-1])
    row = f"| `{name}` | {executions:,} | {int(re.findall(r' cov: ([0-9]+)', log)[-1]):,} |"
    edges = [
        (int(reached), int(total))
        for reached, total, path in FUNCTION.findall(log)
        if re.search(SUBJECTS[name], path)
    ]
    if not edges:
        return row
    entered = sum(reached > 0 for reached, _ in edges)
    reached, total = map(sum, zip(*edges, strict=True))
    return (
        f"{row} {entered / len(edges):.0%} of {len(edges):,} | {reached / total:.0%} of {total:,} |"
    )


def fuzz(name: str, folder: Path, minutes: float | None) -> bool:
    """Says whether it found nothing."""
    seeds = folder / "seeds" / name
    command = [str(folder / f"fuzz_{name}"), *LIMITS, "-print_final_stats=1", "-print_funcs=0"]
    command.append(f"-artifact_prefix={folder}/{name}-")
    if minutes is None:
        sample = folder / f"{name}.sample"
        sample.write_text(",".join(map(str, sorted(seeds.iterdir())[:BRIEF_SEEDS])))
        # Comparisons involve addresses, which no seed fixes.
        command += ["-seed=1", "-use_cmp=0", f"-runs={BRIEF_RUNS}", f"-seed_inputs=@{sample}"]
    else:
        corpus = folder / "corpus" / name
        corpus.mkdir(parents=True, exist_ok=True)
        command += [f"-max_total_time={round(minutes * 60)}", "-print_coverage=1"]
        command += ["-entropic_scale_per_exec_time=1", str(corpus), str(seeds)]

    log_path = folder / f"{name}.log"
    with log_path.open("w") as output:
        status = subprocess.call(command, stdout=output, stderr=output)
    log = log_path.read_text(errors="replace")
    if status != 0:
        finding = [
            line for line in log.splitlines() if not re.match(r"#\d|(UN)?COVERED|  UNC", line)
        ]
        print(f"{name} has a finding. From {log_path}:", *finding[-100:], sep="\n", flush=True)
    else:
        print(summarize(name, log), flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/fuzz")
    parser.add_argument("--folder", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--minutes", type=float, help="for each; without it, a short fixed run")
    parser.add_argument("fuzzers", nargs="*", help=f"some of {', '.join(SUBJECTS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.fuzzers) - set(SUBJECTS):
        parser.error(f"there is no fuzzer {', '.join(unknown)}")

    print(
        "| Fuzzer | Executions | Edges |"
        + (" Subject's functions | Subject's edges |" if arguments.minutes else "")
    )
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        names = arguments.fuzzers or SUBJECTS
        clean = list(pool.map(lambda name: fuzz(name, arguments.folder, arguments.minutes), names))
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
