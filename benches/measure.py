"""Runs a command, and reads what it cost."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Run:
    out: str
    cpu: float
    """Seconds, user and system together."""
    wall: float
    megabytes: float

    def number(self, name: str) -> float:
        """The value that a baseline printed as `name=value` or `name: value`."""
        found = re.search(rf"{name}(?:=|: )([\d.]+)", self.out)
        if not found:
            sys.exit(f"error: no {name} in:\n{self.out}")
        return float(found[1])

    def results(self) -> list[dict[str, Any]]:
        return list(json.loads(self.out)["results"])

    def states(self) -> int:
        return int(self.results()[0]["states"])

    def verdict(self) -> str:
        """That of a check, where a search that a limit stopped is "not finished"."""
        result = self.results()[0]
        verdict = "bounded" if result.get("bounded") else str(result["verdict"])
        return verdict.replace("inconclusive", "not finished")

    def __str__(self) -> str:
        return f"{self.cpu:.3g} s, {self.megabytes:,.0f} MB"


def once(command: list[str], folder: Path, exits: Container[int]) -> Run:
    # A child's peak memory starts from its parent's, so the parent must be small: GNU time.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as out:
        start = time.perf_counter()
        child = subprocess.Popen(
            ["time", "--quiet", "--format=%M", f"--output={peak.name}", *command],
            cwd=folder,
            stdout=out,
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        out.seek(0)
        if child.returncode not in exits:
            sys.exit(f"{out.read()}error: {shlex.join(command)} exits with {child.returncode}")
        return Run(out.read(), usage.ru_utime + usage.ru_stime, wall, int(peak.read()) * 1024e-6)


def measure(command: list[str], folder: Path, exits: Container[int] = (0,)) -> Run:
    """The median of five runs, or of as many as start within four seconds."""
    runs = [once(command, folder, exits)]
    while len(runs) < 5 and sum(run.wall for run in runs) < 4:
        runs.append(once(command, folder, exits))
    return sorted(runs, key=lambda run: run.wall)[(len(runs) - 1) // 2]
