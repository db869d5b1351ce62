"""Tells darn's session what pytest does."""

from __future__ import annotations

import os
from typing import Any, Generator

import pytest

from darn_session import describe, session

# Programs that the tests start must not be told to load this plugin.
_others = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name not in ("", __name__)]
if _others:
    os.environ["PYTEST_PLUGINS"] = ",".join(_others)


class Progress:
    """What the hooks below share."""

    def __init__(self) -> None:
        self.left = 0  # tests collected and not yet run
        self.error: BaseException | None = None  # behind the report that comes next


progress = Progress()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests() -> Generator[None, Any, None]:
    session.start()
    outcome = yield
    if outcome.excinfo:
        fail_outside_tests(outcome.excinfo[1], "")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, Any, None]:
    # Keep the cache out of the project. "-o cache_dir" would be an error where it is turned off.
    getattr(config, "_inicache", {})["cache_dir"] = os.path.join(session.folder, "pytest")
    if session.tracer:
        config.option.tbstyle, config.option.maxfail = "no", 0
        config.option.continue_on_collection_errors = True
    if session.tracer or session.only:  # workers take longer to start than a few tests to run
        config.option.numprocesses, config.option.dist = 0, "no"
        config.option.cov_fail_under = 0
    outcome = yield
    if not outcome.excinfo:
        session.end(complete=progress.left <= 0)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_pycollect_makemodule(parent: Any) -> Generator[None, Any, None]:
    """Skip the import of test modules that hold no wanted test."""
    outcome = yield
    module = outcome.get_result()
    if session.only and module and not any(test.startswith(module.nodeid + "::") for test in session.only):
        module.collect = list


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items[:] = session.select(items, lambda item: item.nodeid)


def pytest_collection_finish(session: pytest.Session) -> None:
    # One worker of several runs only its share.
    progress.left = 0 if hasattr(session.config, "workerinput") else len(session.items)


def pytest_exception_interact(node: Any, call: Any, report: Any) -> None:
    if report.when == "collect":
        fail_outside_tests(call.excinfo.value, str(node.fspath))


def fail_outside_tests(error: BaseException, file: str) -> None:
    while type(error).__name__ in ("CollectError", "ConftestImportFailure") and error.__cause__:
        error = error.__cause__
    session.failed(describe(error), error, file)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: Any) -> Generator[None, Any, None]:
    session.begin(item.nodeid, str(item.fspath))
    outcome = yield
    session.finish()
    if not outcome.excinfo:
        progress.left -= 1
    if session.tracer and session.tracer.out_of_time():
        item.session.shouldstop = "darn has traced for long enough"


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(call: Any) -> Generator[None, Any, None]:
    if session.tracer and (call.excinfo or call.when == "teardown"):
        session.tracer.pause()
    yield
    progress.error = call.excinfo.value if call.excinfo else None


def pytest_runtest_logreport(report: Any) -> None:
    error, progress.error = progress.error, None
    if not session.test:
        return  # a worker's report, which that worker has recorded
    if report.failed:
        # Doctests and missing fixtures have a report that says more than their exception.
        plain = error is not None and type(report.longrepr).__name__ in ("ExceptionChainRepr", "ReprExceptionInfo")
        text = describe(error) if error and plain else report.longreprtext
        text = getattr(report.longrepr, "errorstring", text).split("\n available fixtures")[0]
        location = getattr(report.longrepr, "reprlocation_lines", None)
        line = location[0][0].lineno if location else (report.location[1] or 0) + 1
        session.failed(text, error if plain else None, report.location[0], line or 0)
    elif report.passed and report.when == "call":
        session.passed()
