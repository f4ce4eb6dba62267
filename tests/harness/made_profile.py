"""Writes profiles from docs/profile-format.md alone, with no code in common with the product."""

import subprocess
from collections import Counter
from typing import NamedTuple

MAGIC = b"\x5c\x2a\x4d\x18\x10\0\0\0callscope\r\n\0"
NONE = 2**32 - 1


class Frame(NamedTuple):
    """A function, and the place in it that calls the next frame or does the work."""
    name: str
    object: str = "/bin/program"
    file: str = ""
    line: int = 0
    inlined_from: str = ""  # The place is at `line` of this file, inlined at line 2 of `file`.
    address: int = 0

    @property
    def function(self):
        return self._replace(line=0, inlined_from="")


def varint(number):
    groups = [(number >> shift) & 0x7F for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([group | 0x80 for group in groups[:-1]] + groups[-1:])


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, str):
        value = value.encode(errors="surrogateescape")
    return varint(number << 3 | 2) + varint(len(value)) + value


def column(values, coding):
    """`coding` is "p" for plain, "d" for 32-bit deltas or "D" for 64-bit deltas."""
    if coding != "p":
        half = 2**31 if coding == "d" else 2**63
        steps = [(value - before + half) % (2 * half) - half
                 for before, value in zip([0, *values], values)]
        values = [2 * step if step >= 0 else -2 * step - 1 for step in steps]
    return b"".join(map(varint, values))


def table(number, rows, codings, cost_codings="", thread=0):
    columns = list(map(column, zip(*rows), codings + cost_codings))
    numbers = [*range(4, 4 + len(codings)), *[3] * len(cost_codings)]
    return field(number, field(1, len(rows)) + field(2, thread)
                 + b"".join(map(field, numbers, columns))) if rows else b""


def packed(message):
    command = ["zstd", "--check", f"--stream-size={len(message)}"]
    return subprocess.run(command, input=message, stdout=subprocess.PIPE, check=True).stdout


def header(version=1):
    return MAGIC + version.to_bytes(4, "little")


class Ids(dict):
    def __missing__(self, key):
        self[key] = len(self)
        return self[key]


class MadeProfile:
    """Has the events Ir and Dr, and each stack costs 1 Dr."""

    def __init__(self, command="program --flag", caveats=(), rank=None):
        self.command, self.caveats = command, caveats
        self.ranks = [] if rank is None else [(0, rank), (1, rank)]
        self.strings = Ids({"": 0})
        self.functions, self.places, self.processes = Ids(), Ids(), Ids()
        self.threads, self.thread_tables = [], b""

    def add_thread(self, stacks, pid=100, name="", jumps=(), has_stacks=True):
        """`stacks` are (frames, cost) or (frames, cost, calls of the innermost frame).

        Frames are "outer;inner" or a list of Frame. An outer frame was called once unless it has
        an entry of its own. `jumps` are (source, target, taken, not taken, conditional).
        """
        contexts, entries, edges = Ids(), {}, {}
        own, by_context, by_edge = Counter(), Counter(), Counter()
        for frames, cost, *calls in stacks:
            frames = list(map(Frame, frames.split(";"))) if isinstance(frames, str) else frames
            context, place, on_stack, paying = NONE, None, set(), []
            for frame in frames:
                function = self.functions[frame.function]
                context = contexts[context, function]
                entries.setdefault(context, 1)
                if place is not None:
                    edges.setdefault((place, function), set()).add(context)
                    paying += [] if function in on_stack else [(place, function)]
                on_stack.add(function)
                place = self.places[frame]
            entries[context] = calls[0] if calls else entries[context]
            for event, amount in enumerate((cost, 1)):
                own[place, event] += amount
                by_context[context, event] += amount
                by_edge.update({(edge, event): amount for edge in paying})
        self._add_table(13, "d", "DD", [
            (place, own[place, 0], own[place, 1]) for place, event in list(own) if event == 0])
        self._add_table(14, "dpp", "pp", [
            (*key, entries[row], by_context[row, 0], by_context[row, 1])
            for key, row in contexts.items() if has_stacks])
        self._add_table(15, "dpp", "pp", [
            (*edge, sum(entries[row] for row in rows), by_edge[edge, 0], by_edge[edge, 1])
            for edge, rows in edges.items()])
        self._add_table(16, "ddppp", "", [
            (self.places[source], self.places[target], *rest) for source, target, *rest in jumps])
        self.threads.append((self.processes[pid], pid + len(self.threads), self.strings[name]))
        return self

    def _add_table(self, number, codings, cost_codings, rows):
        self.thread_tables += table(number, rows, codings, cost_codings, len(self.threads))

    def _shared_tables(self):
        text, objects, inlined = self.strings, Ids(), Ids()
        functions = [(text[f.name], objects[f.object], f.address, text[f.file], 1 if f.file else 0,
                      0)
                     for f in self.functions]
        locations = [(p.address + p.line, self.functions[p.function],
                      text[p.inlined_from or p.file], p.line,
                      inlined[p.file] if p.inlined_from else NONE) for p in self.places]
        return (table(7, [(text[path], 0) for path in objects], "dd")
                + table(8, functions, "ddDddp")
                + table(9, [(text["helper(int)"], text[file], 2, NONE) for file in inlined], "dddd")
                + table(10, locations, "Ddddd")
                + table(11, [(pid, 1, text[f"process {pid}"]) for pid in self.processes], "ddd")
                + table(12, self.threads, "ddd")
                + table(19, self.ranks, "pd"))

    def write(self, path):
        tables = self._shared_tables() + self.thread_tables
        path.write_bytes(header() + packed(
            field(2, 1) + field(3, self.command)
            + field(4, field(1, "Ir") + field(2, "instructions"))
            + field(4, field(1, "Dr") + field(3, 1))
            + b"".join(field(5, caveat) for caveat in self.caveats)
            + b"".join(field(6, string) for string in list(self.strings)[1:])
            + tables))
        return path


def small_program():
    """1,000 Ir: main calls parse and the recursive walk, and both of them call malloc."""
    def at(name, line, **place):
        return Frame(name, file="/src/program.cc", line=line, **place)

    def parse(line, **place):
        return at("Parser::parse(char const*)", line, address=0x200, **place)

    def walk(line):
        return at("walk(Node*)", line, address=0x300)

    def main(line):
        return at("main", line, address=0x100)

    malloc = Frame("malloc", "/lib/libc.so.6", address=0x9000)
    return MadeProfile().add_thread([
        ([main(10)], 10),
        ([main(11), parse(20)], 150, 2),
        ([main(11), parse(7, inlined_from="/src/helper.h")], 50),
        ([main(11), parse(21), malloc], 300, 30),
        ([main(12), walk(30)], 40),
        ([main(12), walk(31), walk(30)], 400, 8),
        ([main(12), walk(31), walk(32), malloc], 50, 5),
    ], jumps=[(walk(30), walk(32), 3, 6, 1), (parse(21), parse(20), 4, 0, 0)])
