// The Python text of the delivered tests. A file gets only the helpers that its cases need.

export const tidy = String.raw`def tidy(text):
    """Colours, trailing spaces and trailing empty lines do not count."""
    text = re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", text)
    return "\n".join(line.rstrip() for line in text.split("\n")).rstrip("\n")
`;

export const sameJson = `def same_json(expected, got):
    def canonical(text):
        value = json.loads(tidy(text), parse_float=lambda digits: int(n) if (n := float(digits)).is_integer() else n)
        return json.dumps(value, sort_keys=True)

    try:
        return canonical(expected) == canonical(got)
    except ValueError:
        return False
`;

export const amongPrompts = String.raw`def among_prompts(expected, got, typed):
    """Each expected line stands whole and in order. Piped input is not echoed after its prompt."""
    text, position = tidy(got) + "\n", 0
    lines = [line for line in tidy(expected).split("\n") if line]
    for number, line in enumerate(lines, 1):
        forms = [line + "\n"] + [line] * line.endswith((":", "?", ">"))
        for answer in tidy(typed).split("\n"):
            if echoed := re.fullmatch("(.*[:?>]) " + re.escape(answer), line):
                forms.append(echoed[1] + "\n" * (number == len(lines)))
        patterns = [re.compile(r"(?m)(?:^|(?<=[:?>)\]])|(?<=[:?>)\]] ))" + re.escape(form)) for form in forms]
        ends = [found.end() for pattern in patterns if (found := pattern.search(text, position))]
        if not ends:
            return False
        position = ends[0]
    return position > 0
`;

export const serverFunctions = String.raw`def listening_ports(group):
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
    server.wait()
`;

export const serveMethod = `
    def serve(self):
        log = self.folder.with_name("server.log")
        deadline = time.monotonic() + 75
        while True:
            with log.open("w") as output:
                server = subprocess.Popen(
                    SERVER, shell=True, cwd=self.folder, env=self.env, stdin=subprocess.PIPE,
                    stdout=output, stderr=output, start_new_session=True,
                )
            self.addCleanup(server.stdin.close)
            self.addCleanup(stop, server)
            while server.poll() is None and time.monotonic() < deadline:
                if ports := listening_ports(server.pid):
                    self.port = min(ports)
                    return
                time.sleep(0.05)
            # After the test before, the system may hold the port for up to a minute.
            if "already in use" not in log.read_text() or time.monotonic() > deadline:
                self.fail("The server did not start: " + log.read_text())
            time.sleep(2)
`;

export const casesClass = String.raw`class Cases(unittest.TestCase):
    port = None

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
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        self.env.update(HOME=scratch.name, PYTHONUSERBASE=site.getuserbase())
        self.env.update(PATH=scratch.name + os.pathsep + os.environ["PATH"], PYTHONUTF8="1")
        self.env.update(PYTHONHASHSEED="0", PYGAME_HIDE_SUPPORT_PROMPT="1", no_proxy="localhost")

    def write(self, path, text):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())

    def check(self, command, stdin="", stdout=None, code=None):
        if self.port:
            command = command.replace("localhost:{port}", f"localhost:{self.port}")
        result = subprocess.run(
            [shutil.which("bash") or "sh", "-c", command],
            cwd=self.folder,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=60,
        )
`;
