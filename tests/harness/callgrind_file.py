"""Reads one event of a Callgrind file, with no code in common with the product."""

import re
from collections import Counter
from typing import NamedTuple

NAME_TABLES = {"ob": "object", "cob": "object", "fn": "function", "cfn": "function",
               "jfn": "function"} | dict.fromkeys(("fl", "fi", "fe", "cfi", "cfl", "jfi"), "file")
COMPRESSED_NAME = re.compile(r"\((\d+)\)(?: (.*))?")


class Function(NamedTuple):
    object: str
    name: str


class Place(NamedTuple):
    function: Function
    address: int
    file: str
    line: int


class CallgrindFile:
    def __init__(self, text, event=None):
        """Without `event`, it reads the first."""
        self._event = event
        self._event_column = 0
        self.costs = Counter()  # By Place.
        self.calls = Counter()  # By (Place, callee).
        self.call_costs = Counter()  # By (Place, callee).
        self.taken = Counter()  # By (Place, target address).
        self.not_taken = Counter()  # By Place.
        self._names = {}
        self._current = {"ob": ""}
        self._columns = ["line"]
        self._position = [0]
        self._pending = None
        for line in text.splitlines():
            self._read_line(line)

    def _read_line(self, line):
        if not line:
            return
        if line[0] in "0123456789+-*":
            self._read_costs(line.split())
            return
        key, _, value = line.partition("=")
        if key in NAME_TABLES:
            self._read_name(key, value)
        elif key in ("calls", "jump", "jcnd"):
            self._pending = key, value.split()
        elif line.startswith("events:") and self._event:
            self._event_column = line.split()[1:].index(self._event)
        elif line.startswith("positions:"):
            self._columns = line.split()[1:]
            self._position = [0] * len(self._columns)

    def _read_name(self, key, name):
        if match := COMPRESSED_NAME.fullmatch(name):
            entry = NAME_TABLES[key], match[1]
            name = self._names.setdefault(entry, match[2])
        self._current["fl" if key in ("fi", "fe") else key] = name

    def _resolve(self, fields):
        return [base if field == "*" else base + int(field, 0) if field[0] in "+-"
                else int(field, 0) for base, field in zip(self._position, fields)]

    def _read_costs(self, fields):
        kind, operands = self._pending or (None, [])
        self._pending = None
        target = self._resolve(operands[1:])
        self._position = self._resolve(fields)
        position = dict(zip(self._columns, self._position))
        place = Place(Function(self._current["ob"], self._current["fn"]),
                      position.get("instr", 0), self._current["fl"], position.get("line", 0))
        column = len(self._columns) + self._event_column
        cost = int(fields[column]) if len(fields) > column else 0
        if kind is None:
            self.costs[place] += cost
        elif kind == "calls":
            callee = Function(self._current.pop("cob", self._current["ob"]), self._current["cfn"])
            self.calls[place, callee] += int(operands[0])
            self.call_costs[place, callee] += cost
        else:
            taken, _, executed = operands[0].partition("/")
            self.taken[place, target[0]] += int(taken)
            self.not_taken[place] += int(executed or taken) - int(taken)
