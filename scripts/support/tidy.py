"""Runs clang-tidy on many files at once. Run from the root: tidy.py CLANG_TIDY BUILD FILE...

clang-tidy spends most of its time on the standard library's and GoogleTest's headers. So the files
that the build could compile together are read as one translation unit, which pays for those once.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path.cwd()
ARM_KERNELS = ("neon", "neon_dot", "i8mm")  # Only a cross build compiles them.
# It is in the compiler's own format. Clang's flags for one each follow an -Xclang.
PRECOMPILED_HEADER = re.compile(
    r' (-Xclang )?-include(-pch)? (-Xclang )?("[^"]*cmake_pch[^"]*"|\S*cmake_pch\S*)'
)


@dataclass(frozen=True)
class Batch:
    flags: tuple[str, ...]
    files: list[Path]


def generate_headers(build: str) -> None:
    ninja = ["ninja", "-C", build]
    outputs = subprocess.check_output(
        [*ninja, "-t", "targets", "rule", "CUSTOM_COMMAND"], text=True
    )
    if headers := [output for output in outputs.splitlines() if output.endswith(".h")]:
        subprocess.run([*ninja, *headers], check=True)


def sources_of(compiled: Path) -> list[Path]:
    """The files that one of CMake's batches includes, or else the file itself."""
    if compiled.parent.name != "Unity":
        return [compiled]
    return [Path(name) for name in re.findall(r'#include "(.*)"', compiled.read_text("utf-8"))]


def read_commands(build: str) -> list[tuple[Path, str, tuple[str, ...]]]:
    """Each compilation of a source file: the file, its target and its flags."""
    commands = []
    for entry in json.loads(Path(build, "compile_commands.json").read_bytes()):
        words = shlex.split(PRECOMPILED_HEADER.sub("", entry["command"]))
        end = words.index("-o")
        target, flags = words[end + 1].partition(".dir/")[0], tuple(words[1:end])
        commands += [(file.resolve(), target, flags) for file in sources_of(Path(entry["file"]))]
    if (listing := Path(build, "hexagon_commands.json")).exists():
        hexagon = json.loads(listing.read_bytes())
        flags = tuple(hexagon["command"][1:])
        commands += [(Path(file).resolve(), "hexagon", flags) for file in hexagon["files"]]
    arm = ("--target=aarch64-linux-gnu", "-march=armv8.2-a+dotprod+i8mm", "-std=c++20", f"-I{ROOT}")
    commands += [(ROOT / f"kernels/micro/isa/{name}.cc", name, arm) for name in ARM_KERNELS]
    return commands


def choose_sources(files: list[Path], compiled: set[Path]) -> set[Path]:
    """The compiled ones among `files`, and those that include one of the headers among them."""
    for file in files:
        if file.suffix != ".h" and file not in compiled:
            print(f"{file.relative_to(ROOT)}: skipped, because this build does not compile it")
    endings = [f'{file.parent.name}/{file.name}"' for file in files if file.suffix == ".h"]

    def includes_one(source: Path) -> bool:
        text = source.read_text(encoding="utf-8")
        return any(ending in text for ending in endings)

    return {source for source in compiled if source in files or includes_one(source)}


def make_batches(build: str, files: list[Path]) -> list[Batch]:
    commands = read_commands(build)
    compiled = {file for file, _, _ in commands if not file.is_relative_to(ROOT / build)}
    sources = choose_sources(files, compiled)
    groups = defaultdict(list)
    for file, target, flags in sorted(commands):
        if file in sources:
            groups[file.parent, target, flags].append(file)
    batches = [Batch(flags, group) for (_, _, flags), group in groups.items()]
    return sorted(batches, key=lambda batch: -len(batch.files))


def run(clang_tidy: list[str], batch: Batch) -> subprocess.CompletedProcess[str]:
    *others, last = map(str, batch.files)
    includes = [word for file in others for word in ("-include", file)]
    # Warnings are the compiler's job, and some would be false in a batch.
    command = [*clang_tidy, last, "--", *batch.flags, "-w", "-ferror-limit=0", *includes]
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


def main(command: str, build: str, *names: str) -> int:
    generate_headers(build)
    batches = make_batches(build, [ROOT / name for name in names])
    # Findings count anywhere in the tree but in the build folder, whose headers are generated.
    folders = "|".join(re.escape(str(path)) for path in ROOT.iterdir() if path.name != build)
    clang_tidy = [command, "--quiet", f"--header-filter=^({folders})/"]

    failed = False
    reported = set()  # A finding in a header comes from each batch that includes it.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for result in pool.map(lambda batch: run(clang_tidy, batch), batches):
            if result.returncode == 0:
                continue
            failed = True
            for finding in re.split(r"(?m)^(?=.*\d: error: )", result.stdout or result.stderr):
                if finding not in reported:
                    reported.add(finding)
                    print(finding, end="", flush=True)
    print(f"{sum(len(batch.files) for batch in batches)} files in {len(batches)} batches")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
