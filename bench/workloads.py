"""Real programs with generated work. At scale 1, each runs for about a second natively."""

import random
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.measure import ENVIRONMENT, Command

PROGRAMS = Path(__file__).resolve().parent / "programs"


@dataclass(frozen=True)
class Workload:
    # Writes the inputs into a folder and gives the command, for a scale.
    prepare: Callable[[Path, float], Command]
    # Matches the parts of the output that are the same in every run.
    stable_output: bytes = rb"(?s).+"

    def result(self, output: bytes) -> list[bytes]:
        return re.findall(self.stable_output, output)


def scaled(amount: int, scale: float) -> str:
    return str(max(1, round(amount * scale)))


def tool(folder: Path, *command: str | Path) -> str:
    environment = ENVIRONMENT | {"GOCACHE": str(folder / "go-cache"), "GOPATH": str(folder / "go")}
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()


def text_file(folder: Path, lines: int) -> Path:
    """A server's log: a few common words, many rare ones, and numbers."""
    path = folder / f"log-{lines}.txt"
    if not path.exists():
        chance = random.Random(1)
        words = ["".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(2, 10)))
                 for _ in range(5000)]
        path.write_text("".join(
            f"{1_700_000_000 + line * 3} /{chance.choice(words[:200])}/{chance.randrange(9999)} "
            + " ".join(words[int(len(words) ** chance.random()) - 1] for _ in range(8)) + "\n"
            for line in range(lines)))
    return path


def python(_: Path, scale: float) -> Command:
    return ["/usr/bin/python3", PROGRAMS / "orders.py", scaled(100, scale)]


def sqlite(_: Path, scale: float) -> Command:
    return ["sqlite3", ":memory:", f".parameter set $orders {scaled(250_000, scale)}",
            f".read '{PROGRAMS / 'orders.sql'}'"]


def lua(_: Path, scale: float) -> Command:
    return ["lua5.4", PROGRAMS / "routes.lua", scaled(40, scale)]


def cc1plus(folder: Path, _: float) -> Command:
    tool(folder, "g++", "-std=c++17", "-E", PROGRAMS / "word_index.cc", "-o", "word_index.ii")
    return [tool(folder, "g++", "-print-prog-name=cc1plus"), "-quiet", "-std=c++17", "-O2",
            "-fpreprocessed", folder / "word_index.ii", "-o", "-"]


def xz(folder: Path, scale: float) -> Command:
    return ["xz", "-6", "--threads=1", "--stdout", text_file(folder, int(scaled(50_000, scale)))]


def bzip2(folder: Path, scale: float) -> Command:
    return ["bzip2", "--stdout", text_file(folder, int(scaled(250_000, scale)))]


def stockfish(_: Path, scale: float) -> Command:
    return ["stockfish", "bench", "16", "1", scaled(35_000, scale), "default", "nodes"]


def java(folder: Path, scale: float) -> Command:
    tool(folder, "javac", "-d", ".", PROGRAMS / "Orders.java")
    return ["java", "-cp", folder, "Orders", scaled(140, scale)]


def node(_: Path, scale: float) -> Command:
    return ["node", PROGRAMS / "orders.js", scaled(60, scale)]


def go(folder: Path, scale: float) -> Command:
    tool(folder, "go", "build", "-o", "orders-go", PROGRAMS / "orders.go")
    return [folder / "orders-go", scaled(100, scale)]


def on_log(lines: int, *command: str) -> Workload:
    return Workload(lambda folder, scale: [*command, text_file(folder, int(scaled(lines, scale)))])


def clang(folder: Path, _: float) -> Command:
    tool(folder, "clang++-14", "-std=c++17", "-E", PROGRAMS / "word_index.cc", "-o", "clang.ii")
    return ["clang++-14", "-std=c++17", "-O2", "-S", folder / "clang.ii", "-o", "-"]


def objdump(_folder: Path, _scale: float) -> Command:
    return ["objdump", "--disassemble", "/usr/bin/python3"]


# The geometric mean that callscope is held to is over these.
CORE = {
    "python3": Workload(python),
    "sqlite3": Workload(sqlite),
    "lua5.4": Workload(lua),
    "cc1plus": Workload(cc1plus),
    "xz": Workload(xz),
    "bzip2": Workload(bzip2),
}
RUNTIMES = {
    "stockfish": Workload(stockfish, stable_output=rb"bestmove .*"),
    "java": Workload(java),
    "node": Workload(node),
    "go": Workload(go),
}
# Nothing is tuned to these, so they check the figure of the others.
UNTUNED = {
    "perl": on_log(750_000, "perl", "-lane",
                   "$n{$_}++ for @F[2..$#F]; END { print qq($_ $n{$_}) for sort keys %n }"),
    "gawk": on_log(750_000, "gawk",
                   "{ split($2, p, \"/\"); gsub(/[aeiou]/, \"\"); n[p[2]] += length } "
                   "END { for (k in n) print k, n[k] }"),
    "jq": on_log(125_000, "jq", "--raw-input", "--compact-output",
                 "split(\" \") | {time: .[0] | tonumber, words: .[2:] | unique}"),
    "sort": on_log(750_000, "sort", "--parallel=1", "--key=3", "--ignore-case"),
    "zstd": on_log(250_000, "zstd", "-12", "--single-thread", "--stdout"),
    "gzip": on_log(250_000, "gzip", "-9", "--stdout"),
    "objdump": Workload(objdump),
    "clang": Workload(clang),
}
GROUPS = {"core": CORE, "runtimes": RUNTIMES, "untuned": UNTUNED}
START_UP = {"true": Workload(lambda folder, scale: ["/bin/true"])}
WORKLOADS = CORE | RUNTIMES | UNTUNED | START_UP
