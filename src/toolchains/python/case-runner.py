"""Runs the cases of cases.json as a user would, each in a scratch copy of the project."""

import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import site
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
DATA = json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))


def left_out(name):
    """Data files that were not delivered are what the program stored, and each test starts without them."""
    stored = re.search(DATA["stored"], name) and name not in DATA["delivered"]
    return stored or name in (".git", ".venv", "__pycache__")


def tidy(text):
    """Colours, trailing spaces and trailing empty lines do not count."""
    text = re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", text)
    return "\n".join(line.rstrip() for line in text.split("\n")).rstrip("\n")


def canonical(text):
    value = json.loads(text, parse_float=lambda digits: int(n) if (n := float(digits)).is_integer() else n)
    return json.dumps(value, sort_keys=True)


def is_accepted(step, got):
    with contextlib.suppress(ValueError):
        if step.get("json") and canonical(step["stdout"]) == canonical(got):
            return True
    position = 0
    for pattern in step.get("inOrder", []):
        if not (found := re.compile(pattern).search(got + "\n", position)):
            return False
        position = found.end()
    return position > 0


def listening_ports(group):
    """Only this process group's, so that no request ever goes to another server on the machine."""
    if sys.platform != "linux":
        lsof = ["lsof", "-nP", "-a", "-g", str(group), "-iTCP", "-sTCP:LISTEN", "-Fn"]
        listed = subprocess.run(lsof, capture_output=True, text=True).stdout
        return [int(port) for port in re.findall(r"(?m)^n.*:(\d+)$", listed)]
    held = set()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.getpgid(int(process.name)) == group:
                held.update(os.readlink(link) for link in (process / "fd").iterdir())
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()]
    return [int(row[1].split(":")[1], 16) for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in held]


def stop(server):
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(server.pid, signal.SIGKILL)
    server.communicate()


class Cases(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name, "project")
        shutil.copytree(PROJECT, self.folder, ignore=lambda _, names: [name for name in names if left_out(name)])
        # Both names start the interpreter that runs these tests.
        for name in ("python", "python3"):
            launcher = Path(scratch.name, name)
            launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
            launcher.chmod(0o755)
        # The program gets a home of its own, so that it cannot touch what it stored in yours.
        env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        env.update(HOME=scratch.name, PYTHONUSERBASE=site.getuserbase())
        env.update(PATH=scratch.name + os.pathsep + os.environ["PATH"], PYTHONUTF8="1")
        env.update(PYTHONHASHSEED="0", PYGAME_HIDE_SUPPORT_PROMPT="1", no_proxy="localhost")
        self.shell = dict(shell=True, executable=shutil.which("bash"), cwd=self.folder, env=env)

    def serve(self, command):
        log = self.folder.with_name("server.log")
        deadline = time.monotonic() + 75
        while True:
            with log.open("w") as output:
                streams = dict(stdin=subprocess.PIPE, stdout=output, stderr=output)
                server = subprocess.Popen(command, start_new_session=True, **streams, **self.shell)
            self.addCleanup(stop, server)
            while server.poll() is None and time.monotonic() < deadline:
                if ports := listening_ports(server.pid):
                    return min(ports)
                time.sleep(0.05)
            # After the test before, the system may hold the port for up to a minute.
            if "already in use" not in log.read_text() or time.monotonic() > deadline:
                self.fail("The server did not start: " + log.read_text())
            time.sleep(2)

    def check(self, step, port):
        command = step["command"].replace("localhost:{port}", f"localhost:{port}") if port else step["command"]
        text = dict(input=step.get("stdin", ""), encoding="utf-8", errors="replace")
        result = subprocess.run(command, capture_output=True, timeout=60, **text, **self.shell)
        if "stdout" in step and not is_accepted(step, tidy(result.stdout)):
            self.assertEqual(tidy(result.stdout) + "\n", tidy(step["stdout"]) + "\n", result.stderr)
        if "inOrder" in step and re.search(r"(?m)^EOFError", result.stderr):
            return  # At a terminal, it would still be waiting for input.
        if result.returncode != 0:
            self.assertNotRegex(result.stderr, r'(?m)^  File ".+", line \d+', "the program crashed")
        if "exit" in step:
            self.assertEqual(result.returncode, step["exit"], result.stderr)
        else:
            self.assertFalse(result.returncode < 0 or 126 <= result.returncode < 140, result.stderr)


def method_for(case):
    def method(self):
        for path, text in case["files"].items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_bytes(text.encode())
        port = "server" in case and self.serve(case["server"])
        for step in case["steps"]:
            self.check(step, port)

    method.__doc__ = case["title"]
    return method


for each in DATA["cases"]:
    setattr(Cases, "test_" + each["name"], method_for(each))
