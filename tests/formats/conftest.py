import json

import pytest


@pytest.fixture
def read(callscope, tmp_path):
    """Gives the JSON report of a file with this content."""
    def run(content, *arguments):
        (tmp_path / "in").write_bytes(content.encode() if isinstance(content, str) else content)
        return json.loads(callscope.output("report", "in", "--json", *arguments))
    return run


@pytest.fixture
def refusal(callscope, tmp_path):
    """Gives the message with which a file with this content is refused."""
    def run(content):
        (tmp_path / "in").write_bytes(content.encode() if isinstance(content, str) else content)
        result = callscope.run("report", "in")
        assert (result.status, result.stdout) == (1, "")
        return result.stderr.removeprefix("callscope: ")
    return run
