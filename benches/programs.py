"""Builds hustings and its peers when they are first needed, and runs them."""

import functools
import os
import shutil
import subprocess
import sys
from collections.abc import Container
from pathlib import Path

from measure import Run, measure

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "benches/peers"
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()


def need(tool: str) -> None:
    if not shutil.which(tool):
        sys.exit(f"error: install {tool} first; docs/performance.md says how")


@functools.cache
def build(flags: str, folder: Path = ROOT) -> None:
    need("cargo")
    subprocess.run(["cargo", "build", "--locked", *flags.split()], cwd=folder, check=True)


def current() -> Path:
    build("--release")
    return TARGET / "release/hustings"


def raft_example() -> Path:
    build("--release --example raft_election")
    return TARGET / "release/examples/raft_election"


def raft_rs() -> Path:
    build("--release --package hustings-raft-rs")
    return TARGET / "release/hustings-raft-rs"


def export(commit: str, folder: Path) -> None:
    """Puts the files of a commit in a folder."""
    folder.mkdir(parents=True, exist_ok=True)
    tar = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "--extract"], input=tar, cwd=folder, check=True)


def built_at(commit: str) -> Path:
    """The program of another commit, which is built once."""
    name = subprocess.check_output(["git", "rev-parse", commit], cwd=ROOT, text=True).strip()
    program = TARGET / name / "release/hustings"
    if not program.exists():
        export(name, TARGET / name / "source")
        build("--release --target-dir ..", TARGET / name / "source")
    return program


def hustings(
    arguments: str, threads: int = 1, program: Path | None = None, exits: Container[int] = (0,)
) -> Run:
    flags = ["--format", "json", "--threads", str(threads)]
    return measure([str(program or current()), *arguments.split(), *flags], ROOT, exits)


def baseline(arguments: str) -> Run:
    build("--profile baseline --package peers --examples")
    name, *rest = arguments.split()
    return measure([str(TARGET / "baseline/examples" / name), *rest], ROOT)


def spin(model: str, table_bits: int, **constants: int) -> Run:
    """The verifier alone: the time to generate and compile it is not counted."""
    need("spin")
    need("gcc")
    scratch = TARGET / "spin"
    scratch.mkdir(parents=True, exist_ok=True)
    shutil.copy(PEERS / f"{model}.pml", scratch)
    defines = " ".join(f"-D{name}={value}" for name, value in constants.items())
    for step in (
        f"spin {defines} -a {model}.pml",
        "gcc -O2 -DSAFETY -DNOBOUNDCHECK -DNOCOMP -DNOFAIR -w -o pan pan.c",
    ):
        subprocess.run(step.split(), cwd=scratch, check=True)
    run = measure(["./pan", "-q", "-n", f"-w{table_bits}"], scratch)
    is_cut = any(words in run.out for words in ("not completed", "too small", "out of memory"))
    if is_cut and run.number("errors") == 0:
        sys.exit(f"{run.out}error: SPIN did not finish {model}")
    return run
