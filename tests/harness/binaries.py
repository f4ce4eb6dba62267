"""Looks into ELF files, and makes altered copies of them."""

import re

from harness import processes


def symbol_addresses(path):
    rows = (line.split() for line in processes.output_of(["nm", path]).splitlines())
    return {row[2]: int(row[0], 16) for row in rows if len(row) == 3}


def write_executable(path, content):
    path.write_bytes(content)
    path.chmod(0o755)
    return path


def copy_without_debug_file(path, copy):
    """Gives the copy another build id, so that no separate debug file matches it."""
    notes = processes.output_of(["readelf", "--notes", path])
    build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])
    return write_executable(copy, path.read_bytes().replace(build_id, build_id[::-1]))
