"""Running whole processes, timing them, and printing the results."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Command = Sequence[object]


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"


@dataclass(frozen=True)
class Setup:
    nerode: Path
    scratch: Path
    only: str = ""
    data: Path | None = None
    pautomac: Path | None = None
    flexfringe: Path | None = None
    flexfringe_ini: Path | None = None
    treba: Path | None = None

    def parts(self, *parts: Callable[["Setup"], None]) -> None:
        """Runs the parts of a suite that `--only` selects."""
        for part in parts:
            if self.only in part.__name__:
                part(self)

    def generated(self, name: str, write: Callable[[Path], object]) -> Path:
        """A scratch file, written unless an earlier run left it."""
        path = self.scratch / name
        if not path.exists():
            partial = path.with_name(f"partial-{name}")
            write(partial)
            partial.rename(path)
        return path

    def in_scratch(self, *command: object) -> Command:
        """A command that runs in the scratch folder, for peers that leave files where they run."""
        return ["env", "--chdir", self.scratch, *command]

    def json(self, *args: object) -> Any:
        """What a nerode command prints with `--json`."""
        return json.loads(measure([self.nerode, *args, "--json"]).output)


def measure(command: Command, repeats: int = 1, statuses: Sequence[int] = (0, 1)) -> Timing:
    """The fastest wall time of a whole process, with its peak memory."""
    return min((_once(command, statuses) for _ in range(repeats)), key=lambda run: run.seconds)


def _once(command: Command, statuses: Sequence[int]) -> Timing:
    # GNU time forks from a small process; a child of this one would inherit our peak memory.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as output:
        words = ["time", "--quiet", "--format=%M", f"--output={peak.name}", *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(words, stdout=output, stderr=subprocess.PIPE, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode not in statuses:
            raise RuntimeError(f"{' '.join(words[4:])} exited {done.returncode}:\n{done.stderr}")
        output.seek(0)
        return Timing(seconds, int(peak.read()) * 1024 / 1e6, output.read())


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
