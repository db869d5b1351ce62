"""Tells darn's session what unittest's text runner does."""

from __future__ import annotations

import os
import sys
from typing import Any, Callable, Iterator
from unittest.runner import TextTestRunner
from unittest.suite import TestSuite


def install() -> None:
    run = TextTestRunner.run

    def recorded_run(self: Any, test: Any) -> Any:
        if "DARN_IN_TEST" in os.environ or "darn_pytest" in sys.modules:
            return run(self, test)
        from darn_session import session

        session.start()
        if session.only or session.tracer:
            wanted = session.select(list(cases(test)), lambda case: str(case.id()))
            test = TestSuite(wanted)
        make_result = self._makeResult
        self._makeResult = lambda: listen(make_result())
        result = run(self, test)
        session.end(complete=not result.shouldStop)
        return result

    TextTestRunner.run = recorded_run  # type: ignore[method-assign]


def cases(test: Any) -> Iterator[Any]:
    if isinstance(test, TestSuite):
        for child in test:
            yield from cases(child)
    else:
        yield test


def listen(result: Any) -> Any:
    from darn_session import describe, session

    def begin(test: Any) -> None:
        if type(test).__name__ != "_FailedTest":  # stands in for a module that could not be imported
            session.begin(test.id(), getattr(sys.modules.get(type(test).__module__), "__file__", ""))

    def finish(_test: Any) -> None:
        if session.test:
            session.finish()
        if session.tracer and session.tracer.out_of_time():
            result.stop()

    def fail(_test: Any, error: Any) -> None:
        session.failed(describe(error[1]), error[1])

    def subtest(_test: Any, case: Any, error: Any) -> None:
        if error:
            session.failed(f"{describe(error[1])}\nin subtest {case._subDescription()}", error[1])

    listeners: dict[str, Callable[..., None]] = {
        "startTest": begin,
        "stopTest": finish,
        "addSuccess": lambda _test: session.passed(),
        "addError": fail,
        "addFailure": fail,
        "addSubTest": subtest,
        "addUnexpectedSuccess": lambda _test: session.failed("passed, but is marked as an expected failure", None),
    }
    for name, listener in listeners.items():
        setattr(result, name, both(listener, getattr(result, name)))
    return result


def both(first: Callable[..., None], second: Callable[..., None]) -> Callable[..., None]:
    def call(*args: Any) -> None:
        first(*args)
        second(*args)

    return call
