"""The program that `make demo` profiles: the commonest words of a few standard modules."""

import argparse
import collections
import decimal
import inspect
import re
import typing

words: collections.Counter[str] = collections.Counter()
for module in (argparse, collections, decimal, inspect, typing):
    words.update(re.findall(r"[a-z]{4,}", inspect.getsource(module).lower()))
print("Commonest words:", ", ".join(word for word, _ in words.most_common(5)))
