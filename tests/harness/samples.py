"""A sampled profile, read back through callscope's own commands."""

import json
import math
import re

# A stripped program's _start has no name.
ENTRY = re.compile(";(_start|_dl_start_user|[^;]+;__libc_start_main);")
TIMER_NOTICE = "so a timer with ptrace takes the samples"


class Samples:
    def __init__(self, callscope, path="callscope.prof", *options, result=None):
        self.callscope = callscope
        self.path = path
        self.result = result
        self.stacks = {}
        for line in callscope.output("convert", path, "--to", "folded", *options).splitlines():
            stack, cost = line.rsplit(" ", 1)
            self.stacks[f";{stack};"] = int(cost)
        self.total = sum(self.stacks.values())

    def read_again(self, *options):
        return Samples(self.callscope, self.path, *options)

    def cost(self, *parts):
        """Of the stacks that hold each part, which is a function or several as in "main;run"."""
        return sum(cost for stack, cost in self.stacks.items()
                   if all(f";{part};" in stack for part in parts))

    def report(self, *arguments):
        return json.loads(self.callscope.output("report", self.path, "--json", *arguments))

    def check_shares(self, shares):
        """Allows five standard deviations, and 2% for a machine whose speed varies."""
        total = sum(map(self.cost, shares))
        assert total >= 100
        for part, share in shares.items():
            error = 5 * math.sqrt(share * (1 - share) / total) + 0.02
            assert abs(self.cost(part) / total - share) <= error, (part, self.cost(part), total)

    def check_split(self, outer="main;split"):
        self.check_shares({f"{outer};fifty;burn": 0.5, f"{outer};thirty;burn": 0.3,
                           f"{outer};twenty;burn": 0.2})

    def share_reaching_entry(self):
        """Of the stacks that have a program: the kernel also samples its own exec and exit."""
        whole = sum(cost for stack, cost in self.stacks.items() if ENTRY.match(stack))
        return whole / (whole + self.cost("[incomplete stack]"))
