"""Questions that tests ask about a call graph and its stacks."""

from collections import Counter
from functools import cached_property


def totals(pairs):
    """Sums (key, amount) pairs into a plain dict, without zeros."""
    sums = Counter()
    for key, amount in pairs:
        sums[key] += amount
    return {key: amount for key, amount in sums.items() if amount}


class Graph:
    """A CallgrindFile, by function name."""

    def __init__(self, file):
        self.file = file

    @cached_property
    def self_costs(self):
        return totals((place.function.name, cost) for place, cost in self.file.costs.items())

    @property
    def total(self):
        return sum(self.self_costs.values())

    def callers(self, name):
        return totals((site.function.name, count)
                      for (site, callee), count in self.file.calls.items() if callee.name == name)

    def callees(self, name):
        return totals((callee.name, count) for (site, callee), count in self.file.calls.items()
                      if site.function.name == name)

    def calls(self, name):
        return sum(self.callers(name).values())

    def cost_of_calls_to(self, name):
        return sum(cost for (_, callee), cost in self.file.call_costs.items()
                   if callee.name == name)

    def costs_in(self, object_path):
        """Self costs of the functions of the objects whose paths end so."""
        return totals((place.function.name, cost) for place, cost in self.file.costs.items()
                      if place.function.object.endswith(str(object_path)))

    def line_costs(self, file_name):
        return totals((place.line, cost) for place, cost in self.file.costs.items()
                      if place.file.endswith(file_name))


class Stacks:
    """Folded stacks."""

    def __init__(self, text):
        rows = (line.rpartition(" ") for line in text.splitlines())
        self.costs = totals((tuple(stack.split(";")), int(cost)) for stack, _, cost in rows)

    @cached_property
    def self_costs(self):
        return totals((stack[-1], cost) for stack, cost in self.costs.items())

    def inclusive(self, name):
        return sum(cost for stack, cost in self.costs.items() if name in stack)

    def ending_in(self, leaf, start="main"):
        """Costs by "a;b;leaf". Frames outside `start` are left off, where a stack has it."""
        return totals((";".join(stack[stack.index(start) if start in stack else 0:]), cost)
                      for stack, cost in self.costs.items() if stack[-1] == leaf)
