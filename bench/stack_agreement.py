"""Compares the frames of `callscope stack` with those of its peers, in a stopped process."""

import os
import random
import re
import signal
import subprocess
import time
from collections import Counter

from bench.measure import CALLSCOPE, ENVIRONMENT, Command

SAME, MORE, DIFFERENT = KINDS = ("Same", "More frames", "Different")
# Without debug files, since gdb would add frames for inlined functions and tail calls.
GDB = ["gdb", "-batch", "-nx", "-iex", "set debug-file-directory /nonexistent",
       "-ex", "set backtrace past-main",
       "-ex", "set backtrace past-entry", "-ex", r'frame apply all -q printf "#0 %#lx\n", $pc']
PEERS = {"eu-stack": ["eu-stack", "-1", "-q", "-n", "0"], "gdb": GDB}


def addresses(tool: Command, pid: int) -> list[int]:
    text = subprocess.run([*tool, "-p", str(pid)], env=ENVIRONMENT, stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, check=False).stdout
    return [int(pc, 16) for pc in re.findall(r"^#\d+ +(0x\w+)", text, re.MULTILINE)]


def compare(command: Command, peer: str, moments: int) -> Counter[str]:
    """Stops the command at random moments, and starts it again whenever it has ended."""
    chance = random.Random(1)
    kinds: Counter[str] = Counter()
    while kinds.total() < moments:
        with subprocess.Popen(command, env=ENVIRONMENT, stdin=subprocess.DEVNULL,
                              stdout=subprocess.DEVNULL) as process:
            while kinds.total() < moments:
                time.sleep(chance.uniform(0, 0.01))
                os.kill(process.pid, signal.SIGSTOP)
                event = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                if event is None or event.si_code != os.CLD_STOPPED:
                    break
                ours = addresses([CALLSCOPE, "stack", "-1", "-q"], process.pid)
                theirs = addresses(PEERS[peer], process.pid)
                agrees = theirs and ours[:len(theirs)] == theirs
                kinds[DIFFERENT if not agrees else SAME if ours == theirs else MORE] += 1
                os.kill(process.pid, signal.SIGCONT)
            process.kill()
    return kinds
