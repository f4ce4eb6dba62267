"""Shortens the rows of a command's JSON for comparing."""


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def figures(report):
    """By function: self cost, inclusive cost and calls."""
    return {row["function"]: (row["self"], row["inclusive"], row["calls"])
            for row in report["rows"]}


def spread(row, measure):
    """Of a function over ranks: the minimum and its rank, the mean, the maximum and its rank."""
    return pick([row["over_ranks"][measure]], "min", "min_rank", "mean", "max", "max_rank")[0]
