"""Builds the programs under programs/symbols/ in every form, and asks about their addresses."""

import re
import shutil
from pathlib import Path

from harness import processes
from harness.binaries import symbol_addresses
from harness.compiler import PROGRAMS

SOURCES = PROGRAMS / "symbols"
CHAIN_SOURCES = [SOURCES / "chain.c", SOURCES / "other_unit.c"]


def frame(file, mark, function=None):
    """The frame at the line of `file` that ends in "@mark"."""
    lines = (SOURCES / file).read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if line.endswith(f"@{mark}"))
    return f"{function or mark} at {SOURCES / file}:{number}"


INLINED = [frame("chain.h", "inner"), frame("chain.h", "middle")]
CHAIN = [*INLINED, frame("chain.c", "outer")]
OTHER_CHAIN = [*INLINED, frame("other_unit.c", "other_unit")]


def build_id(path):
    return re.search(r"Build ID: (\w+)", processes.output_of(["readelf", "--notes", path]))[1]


def section_extents(path):
    """By name: address, file offset and size."""
    table = processes.output_of(["readelf", "--sections", "--wide", path])
    return {name: tuple(int(field, 16) for field in fields) for name, *fields in
            re.findall(r"\] (\S+) +\S+ +([0-9a-f]{8,}) (\w+) (\w+)", table)}


class Workshop:
    """Makes and alters binaries in one test's folder."""

    def __init__(self, callscope):
        self.callscope = callscope
        self.directory = callscope.directory

    def run(self, *command, **options):
        return processes.output_of(command, **self.callscope.options(**options))

    def chain(self, *flags, compiler="gcc", name="program", sources=CHAIN_SOURCES):
        """Builds in two steps, so that every compiler leaves its .dwo files here."""
        objects = [f"{name}-{source.stem}.o" for source in sources]
        compile_flags = [flag for flag in flags if not flag.startswith(("-Wl,", "-fuse-ld"))]
        for source, output in zip(sources, objects):
            self.run(compiler, "-O2", "-g", *compile_flags, "-c", source, "-o", output)
        self.run(compiler, "-O2", "-g", "-Wl,--build-id", *flags, *objects, "-o", name)
        return self.directory / name

    def split(self, program, debug_file=None, link=False):
        """Strips `program`. Gives its symbols' addresses and its debug file."""
        addresses = symbol_addresses(program)
        debug_file = self.directory / (debug_file or f"{program.name}.debug")
        debug_file.parent.mkdir(parents=True, exist_ok=True)
        self.run("objcopy", "--only-keep-debug", program, debug_file)
        self.run("strip", program)
        if link:
            self.link(program, debug_file)
        return addresses, debug_file

    def link(self, program, debug_file):
        self.run("objcopy", f"--add-gnu-debuglink={debug_file}", program)

    def move(self, path, folder):
        (self.directory / folder).mkdir(parents=True, exist_ok=True)
        return Path(shutil.move(path, self.directory / folder))

    def ask(self, program, address, *flags, **options):
        """The frames at an address, innermost first, and the warnings."""
        result = self.callscope.run("symbolize", "-fip", "-e", program, *flags, hex(address),
                                    **options)
        assert result.status == 0, result.stderr
        answer = re.sub(r" \(discriminator \d+\)", "", result.stdout)
        return answer.rstrip("\n").split("\n (inlined by) "), result.stderr

    def frames(self, program, address, *flags, **options):
        frames, warnings = self.ask(program, address, *flags, **options)
        assert warnings == ""
        return frames

    def check_chains(self, program, addresses=None, *flags, **options):
        addresses = addresses or symbol_addresses(program)
        assert self.frames(program, addresses["probe"], *flags, **options) == CHAIN
        assert self.frames(program, addresses["other_probe"], *flags, **options) == OTHER_CHAIN


def by_build_id(program):
    """Where a debug directory keeps the program's debug file."""
    identity = build_id(program)
    return f".build-id/{identity[:2]}/{identity[2:]}.debug"


def nameless(program, address):
    return [f"{program.name}+{address:#x} at ??:?"]
