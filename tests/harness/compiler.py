"""Builds the programs under tests/programs/."""

import fcntl
import hashlib
from pathlib import Path

from harness import processes

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"
COMPILERS = {
    ".c": ["gcc", "-std=gnu17", "-D_GNU_SOURCE"],
    ".cc": ["g++", "-std=c++20"],
    ".S": ["gcc"],
}
COMMON_FLAGS = ["-O2", "-g", "-Wall", "-Wextra", "-Werror", "-pthread", f"-I{PROGRAMS}"]


class Compiler:
    """Builds each program once into `directory`, which parallel test workers may share."""

    def __init__(self, directory):
        self.directory = directory

    def __call__(self, source, *flags, compiler=None, name=None):
        """Compiles `source`, a path under tests/programs/ or an absolute one. Later flags win."""
        source = PROGRAMS / source
        driver, *language_flags = COMPILERS[source.suffix]
        command = [compiler or driver, *language_flags, *COMMON_FLAGS, source, *flags]
        return self.build(name or source.stem, command)

    def build(self, name, command):
        """Runs `command -o name` in a folder of its own, and gives the path of the result."""
        folder = self.directory / hashlib.sha256(repr((name, command)).encode()).hexdigest()[:12]
        folder.mkdir(parents=True, exist_ok=True)
        with open(folder / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / name).exists():
                processes.output_of([*command, "-o", name], cwd=folder)
        return folder / name
