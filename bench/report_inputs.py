"""Profiles to read: those of real runs, and Callgrind files of any size that repeat one."""

import re
from pathlib import Path

from bench.measure import CALLSCOPE, ROOT, WORK, Command, timed

FOLDER = WORK / "reports"
MEGABYTE = 1_000_000
SCRIPT: Command = ["/usr/bin/python3", ROOT / "examples" / "word_frequencies.py"]


def counted(name: str, command: Command) -> Path:
    path = FOLDER / f"{name}.prof"
    timed([CALLSCOPE, "count", "-o", path, "--", *command])
    return path


def rank_files(count: int) -> list[Path]:
    """Real runs, each with its own process, rank and amount of work."""
    folder = FOLDER / "ranks"
    folder.mkdir(exist_ok=True)
    paths = [folder / f"{rank}.prof" for rank in range(count)]
    for rank, path in enumerate(paths):
        if path.exists():
            continue
        query = f"select count(*) from generate_series(1, {rank + 1}) group by value % 7"
        timed(["env", f"PMI_RANK={rank}", CALLSCOPE, "count", "-o", folder / "%r.prof", "--",
               "sqlite3", ":memory:", query])
    return paths


def converted(profile: Path, to: str) -> Path:
    path = profile.with_suffix(f".{to}")
    timed([CALLSCOPE, "convert", profile, "--to", to, "-o", path])
    return path


def callgrind_run() -> bytes:
    """With instructions and jumps, which make for the most lines in a megabyte."""
    path = FOLDER / "python.out"
    if not path.exists():
        timed(["valgrind", "--tool=callgrind", "--dump-instr=yes", "--collect-jumps=yes",
               f"--callgrind-out-file={path}", *SCRIPT])
    return path.read_bytes()


def large_callgrind_file(megabytes: int) -> Path:
    """Each copy of the run has functions of its own, so nothing can be summed away."""
    parts = re.fullmatch(rb"(.*\nsummary: )\d+\n(.*\ntotals: )(\d+)\n", callgrind_run(), re.DOTALL)
    assert parts
    header, body, total = parts[1], parts[2].removesuffix(b"totals: "), int(parts[3])
    template = re.sub(
        rb"(?m)^([cj]?fn)=\((\d+)\)( ?)",
        lambda name: b"%s=(\0%05d)%s" % (name[1], int(name[2]), name[3] and b" copy\0_"), body)
    copies = max(1, round(megabytes * MEGABYTE / len(template)))
    path = FOLDER / f"{megabytes}MB.out"
    with path.open("wb") as file:
        file.write(b"%s%d\n" % (header, total * copies))
        for copy in range(1, copies + 1):
            file.write(template.replace(b"\0", b"%d" % copy))
        file.write(b"totals: %d\n" % (total * copies))
    return path
