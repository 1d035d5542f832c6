"""Loaded as sitecustomize and as a pytest plug-in, to note each test's outcome and each line that runs.

PYTEST_DONT_REWRITE
"""

import os
import sys

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
REPORT = os.environ.get("SUREFOOT_PYTHON_REPORT")
UNTIL_FAILURE = "SUREFOOT_UNTIL_FAILURE" in os.environ
runners = []


def note(**record):
    with open(REPORT, "a", encoding="utf-8") as log:
        log.write(json.dumps(record) + "\n")


def begin(runner):
    """Only the outermost runner reports: a test may start another as its subject."""
    if REPORT and not runners:
        runners.append(runner)
        os.environ.pop("SUREFOOT_PYTHON_REPORT", None)
        os.environ.pop("PYTEST_PLUGINS", None)
        note(begun=True)
    return runner in runners


def outcome(path, name, status, detail=""):
    note(file=os.path.relpath(path, ROOT), name=name, status=status, detail=detail[-3000:])


class PytestLog:
    def __init__(self, root):
        self.root = root
        self.failed = set()

    def record(self, report, status):
        path, _, name = report.nodeid.partition("::")
        outcome(os.path.join(self.root, path), name.replace("::", "."), status, report.longreprtext)

    def pytest_collectreport(self, report):
        if not report.passed:
            self.record(report, "fail" if report.failed else "not-run")

    def pytest_runtest_logreport(self, report):
        is_part = hasattr(report, "context")
        if report.failed:
            self.failed.add(report.nodeid)
            if is_part:
                path, _, name = report.nodeid.partition("::")
                name = name.replace("::", ".") + " " + report._sub_test_description()
                outcome(os.path.join(self.root, path), name, "fail", report.longreprtext)
            else:
                self.record(report, "fail")
        elif not is_part and (report.skipped or report.when == "call"):
            self.record(report, "fail" if report.nodeid in self.failed else "pass" if report.passed else "not-run")

    def pytest_sessionfinish(self, exitstatus):
        if exitstatus in (0, 1, 5):
            note(ended=True)


def pytest_configure(config):
    if begin(config):
        if UNTIL_FAILURE:
            config.option.maxfail = 1
        config.pluginmanager.register(PytestLog(str(config.rootdir)))


def watch_unittest():
    import unittest

    def record(test, status, detail="", part=""):
        if type(test).__name__ == "_FailedTest":
            return outcome(test._testMethodName.replace(".", os.sep) + ".py", "", status, detail)
        module = sys.modules.get(type(test).__module__)
        name = type(test).__name__ + "." + test._testMethodName if hasattr(test, "_testMethodName") else str(test)
        path = getattr(module, "__file__", None) or ""
        outcome(path if path.startswith(ROOT) else ROOT, name + part, status, detail)

    def listen(result):
        def after(method, react):
            usual = getattr(result, method)
            setattr(result, method, lambda *given: (usual(*given), react(*given))[0])

        def fail(test, error, part=""):
            record(test, "fail", result._exc_info_to_string(error, test), part)

        after("addSuccess", lambda test: record(test, "pass"))
        after("addError", fail)
        after("addFailure", fail)
        after("addSubTest", lambda test, part, error: error and fail(test, error, " " + part._subDescription()))
        after("addSkip", lambda test, reason: record(getattr(test, "test_case", test), "not-run", "Skipped: " + reason))
        after("addExpectedFailure", lambda test, _: record(test, "not-run", "Marked as expected to fail."))
        after("addUnexpectedSuccess", lambda test: record(test, "fail", "It passed, but is marked as expected to fail."))
        return result

    usual_run = unittest.TextTestRunner.run

    def run(self, test):
        if not begin(self):
            return usual_run(self, test)
        self.failfast |= UNTIL_FAILURE
        make = self._makeResult
        self._makeResult = lambda: listen(make())
        result = usual_run(self, test)
        note(ended=True)
        return result

    unittest.TextTestRunner.run = run


def trace_lines(path):
    """Each line is written down when it first runs, so a server that is killed loses nothing."""
    import threading

    log = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    seen = set()

    def on_line(frame, event, _):
        place = (frame.f_code.co_filename, frame.f_lineno)
        if event == "line" and place not in seen:
            seen.add(place)
            os.write(log, os.fsencode("%s %s\n" % (place[1], os.path.relpath(place[0], ROOT))))
        return on_line

    def on_call(frame, *_):
        name = frame.f_code.co_filename
        return on_line if name.startswith(ROOT) or not name.startswith((os.sep, "<")) else None

    threading.settrace(on_call)
    sys.settrace(on_call)


if REPORT:
    import json  # Only here, since it takes longer to load than a small program does to run.

    os.environ.setdefault("PYTEST_PLUGINS", __name__)
    watch_unittest()
if os.environ.get("SUREFOOT_LINES"):
    trace_lines(os.environ["SUREFOOT_LINES"])
