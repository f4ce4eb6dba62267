"""A profile that `callscope count` wrote, read back through callscope's own commands."""

import json
import re
from functools import cached_property

from harness.callgrind_file import CallgrindFile
from harness.graph import Graph, Stacks, totals

GENERATED_CODE = "[generated code]"
# A Callgrind file tells two functions of one name apart as in "f [program+0x1130]".
NAMESAKE_MARK = re.compile(r" \[[^][]*\+0x[0-9a-f]+\]$", re.MULTILINE)


class Recording(Graph):
    def __init__(self, callscope, path, result=None):
        self.callscope = callscope
        self.path = path
        self.result = result
        super().__init__(CallgrindFile(NAMESAKE_MARK.sub("", self.text_as("callgrind"))))

    @cached_property
    def stacks(self):
        return Stacks(self.text_as("folded"))

    def text_as(self, to):
        return self.callscope.output("convert", self.path, "--to", to, "-o", "-")

    def report(self, *arguments):
        return self.callscope.output("report", self.path, *arguments)

    def json(self, *arguments):
        return json.loads(self.callscope.output("report", self.path, "--json", *arguments))

    def rows(self, *arguments):
        return self.json(*arguments)["rows"]

    @property
    def caveats(self):
        return " ".join(self.json()["caveats"])

    def check_totals(self):
        assert sum(self.stacks.costs.values()) == self.total > 0

    def check_inclusive_costs(self):
        inclusive = totals((callee, cost) for (_, callee), cost in self.file.call_costs.items())
        assert {callee: cost for callee, cost in inclusive.items() if cost > self.total} == {}

    def check_stacks_agree_with_instructions(self):
        """Stacks and instructions are counted apart, so each checks the other."""
        # Folded stacks have a colon for each semicolon in a name.
        assert self.stacks.self_costs == totals(
            (name.replace(";", ":"), cost) for name, cost in self.self_costs.items())
