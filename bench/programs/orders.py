"""A script's usual diet: objects, JSON, regular expressions, sorting and text comparison."""

import collections
import dataclasses
import difflib
import json
import random
import re
import sys
import textwrap
import zlib

WORDS = "red green blue small large bolt nut washer spring gear shaft valve".split()
ITEM = re.compile(r"(\d+) x (\w+) (\w+)")


@dataclasses.dataclass
class Order:
    number: int
    customer: str
    items: list[str]

    def quantity(self):
        return sum(int(ITEM.match(item)[1]) for item in self.items)


def make_orders(chance):
    return [Order(number, f"customer-{chance.randrange(100)}",
                  [f"{chance.randint(1, 20)} x {chance.choice(WORDS)} {chance.choice(WORDS)}"
                   for _ in range(chance.randint(1, 6))])
            for number in range(1000)]


def summarise(orders):
    stored = json.dumps([dataclasses.asdict(order) for order in orders])
    loaded = sorted((Order(**fields) for fields in json.loads(stored)), key=Order.quantity)
    quantities = collections.Counter()
    for order in loaded:
        quantities[order.customer] += order.quantity()
    return textwrap.wrap(", ".join(f"{name}: {total}" for name, total in quantities.most_common()))


def main():
    chance = random.Random(1)
    previous, checksum = [], 0
    for _ in range(int(sys.argv[1])):
        summary = summarise(make_orders(chance))
        checksum = zlib.crc32("".join(difflib.unified_diff(previous, summary)).encode(), checksum)
        previous = summary
    print(checksum)


main()
