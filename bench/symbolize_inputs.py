"""Large binaries with DWARF, and random addresses in their code."""

import random
import re
from collections.abc import Callable
from pathlib import Path

from bench.measure import ROOT, WORK, timed

LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")


def rust_program() -> Path:
    program = WORK / "inventory"
    if not program.exists():
        timed(["rustc", "--test", "-g", "-O", "-Clink-dead-code", "-o", program,
               ROOT / "bench" / "programs" / "inventory.rs"])
    return program


BINARIES: dict[str, Callable[[], Path]] = {
    "python3.11d": lambda: Path("/usr/bin/python3.11d"),
    "libc": lambda: LIBRARIES / "libc.so.6",
    "libstdc++": lambda: LIBRARIES / "debug" / "libstdc++.so.6",
    "libasan": lambda: LIBRARIES / "libasan.so.8",
    "rust": rust_program,
}


def random_addresses(binary: Path, count: int) -> list[str]:
    """The same ones on every run, from anywhere in .text."""
    sections = timed(["readelf", "--sections", "--wide", binary]).output.decode()
    start, size = (int(field, 16) for field in
                   re.findall(r" \.text +PROGBITS +(\w+) \w+ (\w+)", sections)[0])
    generator = random.Random(1)
    return [hex(start + generator.randrange(size)) for _ in range(count)]
