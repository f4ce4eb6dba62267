"""Sorts the differences between callscope's answers and llvm-symbolizer's into kinds."""

import os
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from bench.measure import timed

SAME = "same"
UNEXPLAINED = "unexplained"
KINDS = [SAME, "alias", "clone", "cold part", "no line", "no size", UNEXPLAINED]


class Frame(NamedTuple):
    function: str
    file: str
    line: int


def parse_answers(output: str) -> dict[int, list[Frame]]:
    """Reads the layout of `addr2line -a -f -i`."""
    answers: dict[int, list[Frame]] = {}
    frames: list[Frame] = []
    lines = iter(output.splitlines())
    for line in lines:
        if line.startswith("0x"):
            frames = answers[int(line, 16)] = []
            continue
        file, _, number = next(lines).split(" (discriminator ")[0].rpartition(":")
        frames.append(Frame(line.split("@")[0], file, int(number.replace("?", "0"))))
    return answers


def symbol_extents(binary: Path) -> dict[str, list[range]]:
    """From the binary and from its debug file, if that is installed."""
    notes = timed(["readelf", "--notes", binary]).output.decode()
    debug_files = [Path(f"/usr/lib/debug/.build-id/{first}/{rest}.debug")
                   for first, rest in re.findall(r"Build ID: (\w\w)(\w+)", notes)]
    table = timed(["readelf", "--symbols", "--wide", "--sym-base=16", binary,
                   *filter(Path.exists, debug_files)]).output.decode()
    extents = defaultdict(list)
    for start, size, name in re.findall(r": (\w{16}) +(0x\w+|0) \w+ .* ([^ @\n]+)(?:@.*)?$", table,
                                        re.MULTILINE):
        extents[name].append(range(int(start, 16), int(start, 16) + int(size, 16)))
    return extents


def same_place(ours: Frame, theirs: Frame) -> bool:
    """llvm-symbolizer repeats a relative build directory: ./nptl/./nptl/x.c for ./nptl/x.c."""
    our_path, their_path = os.path.normpath(ours.file), os.path.normpath(theirs.file)
    directory = os.path.dirname(our_path)
    return ours.line == theirs.line and their_path in (our_path, f"{directory}/{our_path}")


def classify(address: int, ours: list[Frame], theirs: list[Frame],
             extents: dict[str, list[range]]) -> str:
    def covers(name: str) -> bool:
        return any(address in extent for extent in extents.get(name, []))

    if [frame.function for frame in ours[:-1]] != [frame.function for frame in theirs[:-1]]:
        return UNEXPLAINED
    places_agree = all(map(same_place, ours, theirs))
    # Without a line, llvm-symbolizer shows the file that the symbol table lists the symbol under.
    if not places_agree and (len(ours), ours[0].line, theirs[0].line) != (1, 0, 0):
        return UNEXPLAINED
    our_name, their_name = ours[-1].function, theirs[-1].function
    if our_name == their_name:
        return SAME if places_agree else "no line"
    our_extents = set(extents.get(our_name, []))
    their_function = their_name.removesuffix(".cold")
    are_aliases = not our_extents.isdisjoint(extents.get(their_function, []))
    if covers(f"{our_name}.cold") or (are_aliases and covers(f"{their_function}.cold")):
        return "cold part"
    if covers(our_name) and our_name.startswith(f"{their_name}."):
        return "clone"
    if covers(our_name) and (covers(their_name) or their_name not in extents):
        return "alias"
    if their_name == "??" and our_extents and not any(our_extents):
        return "no size"
    return UNEXPLAINED


def differences(binary: Path, our_output: str, their_output: str,
                addresses: list[str]) -> dict[str, list[str]]:
    """The addresses of each kind."""
    ours, theirs = parse_answers(our_output), parse_answers(their_output)
    extents = symbol_extents(binary)
    kinds: dict[str, list[str]] = {kind: [] for kind in KINDS}
    for text in addresses:
        address = int(text, 16)
        kinds[classify(address, ours[address], theirs[address], extents)].append(text)
    return kinds
