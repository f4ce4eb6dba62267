"""Folded stacks, pprof files and gzip, and the public files of other tools."""

import csv
import gzip
import json
import zlib

import pytest

from harness.callscope import ROOT
from harness.made_profile import column, field
from harness.rows import pick

PUBLIC = ROOT.parent / "shared" / "profiles"
FOLDED = b"main;a b;c 3\nmain;a b 1\nmain;ab;main 4\nmain;a b;c\t2\n"


def costs(report):
    return pick(report["rows"], "function", "self", "inclusive")


def test_folded_however_it_was_saved(read):
    report = read(FOLDED)
    assert costs(report) == [("c", 5, 5), ("main", 4, 10), ("a b", 1, 6), ("ab", 0, 4)]
    for variant in (FOLDED.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + FOLDED, FOLDED.rstrip(),
                    b"# perf\n\n" + FOLDED.replace(b"\n", b".0 \n\n"), gzip.compress(FOLDED)):
        assert read(variant) == report


def test_folded_frame_that_starts_like_the_one_above(read):
    assert costs(read("m;a 4\nm;ab 2\nm;a;b 1\n")) == [
        ("a", 4, 5), ("ab", 2, 2), ("b", 1, 1), ("m", 0, 7)]


def test_folded_oddities(read):
    report = read("event::poll 1.5\n;x 2\n7\n")
    assert costs(report) == [("???", 7, 9), ("event::poll", 2, 2), ("x", 2, 2)]
    assert report["caveats"] == ["Fractions were rounded in 1 count."]


def numbers(**fields):
    return b"".join(field(int(name[1:]), value) for name, value in fields.items())


def sample(locations, *values, labels=b""):
    unpacked_values = b"".join(field(2, value) for value in values)
    return field(2, field(1, column(locations, "p")) + unpacked_values + labels)


STRINGS = ["", *"samples count cpu nanoseconds main _Z5innerv a.go /bin/a tid".split()]
TABLES = b"".join([
    field(1, numbers(f1=1, f2=2)), field(1, numbers(f1=3, f2=4)),
    field(3, numbers(f1=1, f2=0x550000001000, f4=0x1000, f5=8)),
    field(4, numbers(f1=7, f2=1) + field(4, numbers(f1=2, f2=20)) + field(4, numbers(f1=1, f2=10))),
    field(4, numbers(f1=2**40, f2=1, f3=0x550000001234)),
    field(5, numbers(f1=1, f2=5, f4=7)), field(5, numbers(f1=2, f3=6, f4=7)),
    *(field(6, text) for text in STRINGS)])


def test_pprof_with_inlined_nameless_and_empty_stacks(read):
    content = (sample([7], 3, 30) + sample([2**40, 7], 2, 20, labels=field(3, numbers(f1=9, f3=44)))
               + sample([], 1, 2**64 - 5) + TABLES)
    report = read(gzip.compress(content), "--event", "cpu")
    assert costs(report) == [("inner()", 30, 50), ("a+0x1234", 20, 20), ("main", 0, 50)]
    assert report["caveats"] == ["Negative costs count as 0. Those of cpu add up to -5."]
    assert report["events"][1]["unit"] == "nanoseconds"
    assert ("[no stack]", 1, 1) in costs(read(content))
    assert pick(read(content, "--by", "thread")["rows"], "tid", "self") == [(0, 4), (44, 2)]
    assert pick(read(content, "--by", "line")["rows"], "file", "line", "self")[0] == ("a.go", 20, 3)


def bomb(start, filler):
    packer = zlib.compressobj(wbits=31)
    first = packer.compress(start) + packer.flush(zlib.Z_FULL_FLUSH)
    return first + (packer.compress(filler * (2**20 // len(filler)))
                    + packer.flush(zlib.Z_FULL_FLUSH)) * 5000


@pytest.mark.parametrize("content, message", [
    (FOLDED + b"main;a", "'in', line 5: it ends in 'main;a' and not in a count"),
    (b"a;b -1\n", "'in', line 1: it ends in '-1' and not in a count"),
    (FOLDED.replace(b"\n", b"\r"), "'in', line 1: it holds a carriage return"),
    (FOLDED.decode().encode("utf-16"), "'in' is UTF-16 text. Save it as UTF-8."),
    (b"a;" * 1_000_000 + b"b 1", "'in', line 1: a stack is past the limit of 1,000,000 frames"),
    (gzip.compress(FOLDED)[:-3], "'in' is cut short: its gzip data end after"),
    (gzip.compress(FOLDED)[:-8] + bytes(8), "'in' is corrupt: its gzip data are damaged"),
    (bomb(FOLDED, b" " * 999 + b"\n"), "'in' unpacks to more than 300 times its size"),
    (bomb(FOLDED, b"a"), "'in', line 5: it is past the limit of 64 MiB for a line"),
    (bomb(TABLES, field(6, "x" * 999)), "'in' unpacks to more than 300 times its size"),
    (TABLES + sample([8], 1, 1), f"'in', byte {len(TABLES) + 2}: the location 8 is missing"),
    (TABLES + sample([7], 1), "a sample has 1 value for 2 sample types"),
    (TABLES[:-2], "a record is cut or malformed"),
    (TABLES[:TABLES.index(b"/bin/a") - 2], "the string 8 is missing"),
], ids=range(14))
def test_malformed(refusal, content, message):
    assert message in refusal(content)


@pytest.mark.parametrize("start, size, message", [
    (FOLDED * 9000, 65 << 30, "64 GiB for a text file"),
    (TABLES + field(6, "x" * 2**17), 3 << 30, "2 GiB")], ids=["text", "pprof"])
def test_file_past_the_limit_is_not_read(callscope, tmp_path, start, size, message):
    with open(tmp_path / "sparse", "wb") as file:
        file.write(start)
        file.truncate(size)
    assert f"'sparse' is past the limit of {message}" in callscope.run("report", "sparse").stderr


@pytest.mark.skipif(not PUBLIC.exists(), reason="the public sample profiles are not here")
def test_public_files_give_their_totals_and_keep_them(callscope):
    with open(PUBLIC / "index.tsv") as index:
        rows = [row for row in csv.DictReader(index, delimiter="\t") if "perf/" not in row["file"]]
    assert rows
    for row in rows:
        path = PUBLIC / row["file"]
        if row["total self cost"] == "refused":
            assert callscope.run("report", path).status == 1
            continue
        for to in ("callscope", "callgrind", "cachegrind", "pprof"):
            callscope.output("convert", path, "--to", to, "-o", "out")
            events = json.loads(callscope.output("report", "out", "--json", "-n", "1"))["events"]
            totals = {f"{event['name']}={event['total']}" for event in events}
            assert totals >= set(row["total self cost"].split()), (path, to)
