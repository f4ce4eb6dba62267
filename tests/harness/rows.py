"""Shortens the rows of a command's JSON for comparing."""


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def figures(report):
    """By function: self cost, inclusive cost and calls."""
    return {row["function"]: (row["self"], row["inclusive"], row["calls"])
            for row in report["rows"]}
