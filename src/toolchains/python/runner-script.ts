/**
 * Runs one test file in the box: `python runner.py FILE LOG`. It logs the tests that it means to run, then each
 * outcome, then its own end, so that an exit on the way leaves tests without an outcome.
 */
export const runnerScript = String.raw`
import ast, asyncio, importlib.util, inspect, json, os, sys, traceback, unittest

path, log_path = sys.argv[1:]
root = os.getcwd()
log = open(log_path, "w", encoding="utf-8")
sys.argv = [path]
sys.path[:1] = [root, os.path.dirname(os.path.abspath(path)), os.path.join(root, "src")]


def note(**record):
    log.write(json.dumps(record) + "\n")
    log.flush()


def place(error):
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(root + os.sep) and f.filename != runner]
    return "\nat %s:%d: %s" % (os.path.relpath(frames[-1].filename, root), frames[-1].lineno, frames[-1].line) if frames else ""


def describe(error):
    message = "\n".join(line for line in str(error).splitlines() if line.strip() and not line.startswith("? "))
    text = type(error).__name__ + (": " + message[:400] if message else "")
    if isinstance(error, SystemExit):
        text = "the program exited (SystemExit: %s)" % error.code
    return text + place(error)


def declared():
    with open(path, "rb") as source:
        tree = ast.parse(source.read(), path)
    is_test = lambda node: isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name.startswith("test")
    for node in tree.body:
        if is_test(node):
            yield node.name
        elif isinstance(node, ast.ClassDef):
            yield from (node.name + "." + member.name for member in node.body if is_test(member))


def load():
    in_package = os.path.exists(os.path.join(os.path.dirname(path), "__init__.py"))
    name = (path if in_package else os.path.basename(path))[:-3].replace("/", ".")
    spec = importlib.util.spec_from_file_location(name, os.path.abspath(path))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Plain(unittest.TestCase):
    """A pytest-style function, or a method of a class that is no TestCase."""

    def __init__(self, name, module, cls, attribute):
        super().__init__()
        self.name, self.module, self.cls, self.attribute = name, module, cls, attribute

    def runTest(self):
        owner = self.cls() if self.cls else self.module
        function = getattr(owner, self.attribute)
        try:
            if not hasattr(function, "patchings"):
                inspect.signature(function).bind()
        except TypeError:
            self.skipTest("it takes pytest fixtures, and the file does not import pytest")
        if inspect.isgeneratorfunction(function):
            self.skipTest("a generator is not a test")
        suffix = "_method" if self.cls else "_function"
        self.hook(owner, "setup" + suffix, function)
        self.addCleanup(self.hook, owner, "teardown" + suffix, function)
        result = function()
        if inspect.iscoroutine(result):
            result = asyncio.run(result)
        self.assertIsNot(result, False, "the test returned False")

    def hook(self, owner, name, function):
        hook = getattr(owner, name, None)
        if hook:
            hook(*[function][: len(inspect.signature(hook).parameters)])


def collect(module):
    for name, value in list(vars(module).items()):
        if getattr(value, "__module__", None) != module.__name__:
            continue
        if inspect.isclass(value) and issubclass(value, unittest.TestCase):
            yield from unittest.defaultTestLoader.loadTestsFromTestCase(value)
        elif inspect.isclass(value) and name.startswith("Test"):
            methods = [each for each in dir(value) if each.startswith("test") and callable(getattr(value, each))]
            yield from (Plain(name + "." + each, module, value, each) for each in methods)
        elif inspect.isfunction(value) and name.startswith("test"):
            yield Plain(name, module, None, name)


def name_of(test):
    return test.name if isinstance(test, Plain) else type(test).__name__ + "." + test._testMethodName


class Result(unittest.TestResult):
    current = None
    outside = ("fail", "its set-up did not finish")

    def startTest(self, test):
        self.current, self.outcome = test, None

    def stopTest(self, test):
        status, detail = self.outcome or ("fail", "the test did not finish")
        note(name=name_of(test), status=status, detail=detail)
        pending.pop(id(test), None)
        self.current = None

    def record(self, test, status, detail=""):
        if self.current is None:
            # A class's or module's set-up: its tests are never started.
            owner = str(test).rstrip(")").split(".")[-1] + "."
            for key, each in list(pending.items()):
                if str(test).startswith("setUpModule") or name_of(each).startswith(owner):
                    note(name=name_of(pending.pop(key)), status=status, detail=detail)
        elif self.outcome is None or (status == "fail" and self.outcome[0] != "fail"):
            self.outcome = (status, detail)

    def addSuccess(self, test):
        self.record(test, "pass")

    def addError(self, test, error):
        self.record(test, "fail", describe(error[1]))

    addFailure = addError

    def addSubTest(self, test, subtest, error):
        if error:
            self.record(test, "fail", subtest._subDescription() + " " + describe(error[1]))

    def addSkip(self, test, reason):
        self.record(test, "not-run", "Skipped: " + reason)

    def addExpectedFailure(self, test, error):
        self.record(test, "not-run", "Marked as expected to fail.")

    def addUnexpectedSuccess(self, test):
        self.record(test, "fail", "It passed, but is marked as expected to fail.")


class PytestLog:
    def pytest_exception_interact(self, node, call, report):
        if report.when == "collect":
            note(loadError=describe(call.excinfo.value.__cause__ or call.excinfo.value))
        elif "\nat " not in self.outcome[1]:
            self.outcome = (self.outcome[0], self.outcome[1] + place(call.excinfo.value))

    def pytest_collection_finish(self, session):
        if session.items:
            note(planned=[self.name(item.nodeid) for item in session.items])

    def pytest_runtest_logstart(self):
        self.outcome = ("fail", "the test did not finish")

    def pytest_runtest_logreport(self, report):
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            inside = crash and crash.path.startswith(root + os.sep)
            where = crash and crash.message[:400] + ("\nat %s:%d" % (os.path.relpath(crash.path, root), crash.lineno) if inside else "")
            self.outcome = ("fail", where or report.longreprtext[-400:])
            self.failed = report.nodeid
        elif getattr(self, "failed", None) != report.nodeid and (report.skipped or report.when == "call"):
            self.outcome = ("not-run", "Skipped.") if report.skipped else ("pass", "")

    def pytest_runtest_logfinish(self, nodeid):
        note(name=self.name(nodeid), status=self.outcome[0], detail=self.outcome[1])

    def name(self, nodeid):
        return nodeid.split("::", 1)[-1].replace("::", ".")


runner = os.path.abspath(__file__)
try:
    note(planned=list(declared()))
    if importlib.util.find_spec("pytest"):
        import pytest

        options = ["-q", "-c", os.devnull, "--rootdir", root, "-p", "no:cacheprovider", path]
        finished = pytest.main(options, plugins=[PytestLog()]) in (0, 1, 5)
    else:
        tests = list(collect(load()))
        note(planned=[name_of(test) for test in tests])
        pending = {id(test): test for test in tests}
        unittest.TestSuite(tests).run(Result())
        finished = not pending
    note(complete=finished)
except BaseException as error:
    note(loadError=describe(error))
# A thread that the program left running must not hold up the result.
os._exit(0)
`;
