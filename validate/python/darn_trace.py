"""Traces which of the project's lines each test runs, at a bounded cost.

Failing tests go first and are traced in full. A passing test matters only for
the lines that they ran, so no other function is traced, and a function is left
alone once those lines have been seen. Every test is cut off at a time limit.
"""

from __future__ import annotations

import os
import signal
import sys
import threading
from json import JSONEncoder
from time import sleep, time
from types import CodeType, FrameType
from typing import Any

from sitecustomize import is_own

# With these, pytest and unittest word a failed assertion. The project's __repr__
# and __eq__ that they call run in failing tests alone, yet are not to blame.
EXPLAINERS = frozenset({"_call_reprcompare", "_saferepr", "_common_shorten_repr", "safe_repr"})

# This neighbour runs before the failing tests. Otherwise whatever the project sets up
# on first use would seem to be run by them alone.
WARM_UP = 5

encode = JSONEncoder().encode


class TooSlow(BaseException):
    """Ends a test that has had its share of the time."""


class Tracer:
    """Writes one line of coverage.jsonl per test."""

    def __init__(self, folder: str, plan: dict[str, Any]) -> None:
        self.failing: set[str] = set(plan["failing"])
        self.others: set[str] = set(plan["ignore"] or [])
        self.plan = plan
        self.deadline: float = plan["deadline"]
        self.out = os.open(os.path.join(folder, "coverage.jsonl"), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)

        # Functions go by their code's id, because hashing code is slow.
        self.codes: dict[int, CodeType] = {}
        self.suspects: dict[int, set[int]] = {}  # the lines that failing tests ran
        self.test, self.file, self.warm_up = "", "", ""
        self.limit = 0.0  # when the current test is cut off; 0 between tests
        self.hits: dict[tuple[int, int], int] = {}  # a failing test's lines, with the last step that ran each
        self.unseen: dict[int, set[int]] = {}  # the suspects that a passing test has yet to run
        self.step = 0  # counts the test's own lines that called into the project
        self.called = False
        self.depth = 0
        self.explaining = False  # the runner is wording a failed assertion
        self.guarding = False

    def order(self, names: list[str]) -> list[int]:
        """Failing tests, then the rest by their distance from one: neighbours differ from it least."""
        failing = [i for i, name in enumerate(names) if name in self.failing]
        rest = [i for i, name in enumerate(names) if name not in self.failing and name not in self.others]
        if not failing:
            return []
        rest.sort(key=lambda i: min(abs(i - f) for f in failing))
        if len(rest) <= WARM_UP:
            return failing + rest
        first = rest.pop(WARM_UP)
        self.warm_up = names[first]
        return [first, *failing, *rest]

    def out_of_time(self) -> bool:
        return time() > self.deadline

    def begin(self, test: str, file: str) -> None:
        self.guard()
        self.test, self.file, self.explaining = test, file, False
        self.hits, self.unseen, self.step, self.called, self.depth = {}, {}, 0, False, 0
        if test == self.warm_up:
            self.limit = time() + self.plan["failing_test"]
            return
        if test in self.failing:
            self.limit = time() + self.plan["failing_test"]
            trace = self.enter_failing
        else:
            self.deadline = min(self.deadline, time() + self.plan["passing_tests"])
            self.limit = time() + self.plan["passing_test"]
            trace = self.enter_passing
        threading.settrace(trace)
        sys.settrace(trace)

    def pause(self) -> None:
        sys.settrace(None)
        self.limit = 0

    def fail(self, error: BaseException | None) -> None:
        self.pause()
        if not isinstance(error, TooSlow):
            self.unseen = {}  # a test that was to pass and did not clears no line

    def finish(self) -> None:
        self.pause()
        lines: dict[str, list[tuple[int, int]]] = {}
        for (code, line), step in list(self.hits.items()):
            self.suspects.setdefault(code, set()).add(line)
            lines.setdefault(self.codes[code].co_filename, []).append((line, self.step - step))
        for code, unseen in list(self.unseen.items()):
            lines.setdefault(self.codes[code].co_filename, []).extend(
                (line, 0) for line in self.suspects[code] - unseen
            )
        os.write(self.out, (encode({"failed": self.test in self.failing, "lines": lines}) + "\n").encode())

    def enter_failing(self, frame: FrameType, _event: str, _arg: object) -> Any:
        path = frame.f_code.co_filename
        self.codes[id(frame.f_code)] = frame.f_code
        if path == self.file:
            return self.in_test
        if not is_own(path):
            self.explaining = self.explaining or frame.f_code.co_name in EXPLAINERS
            return None
        if self.explaining:
            return None
        self.depth += 1
        return self.in_source

    def in_test(self, frame: FrameType, event: str, _arg: object) -> Any:
        if event == "line":
            self.called, self.explaining = self.called or self.depth == 0, False
            self.hits[id(frame.f_code), frame.f_lineno] = self.step
        return self.in_test

    def in_source(self, frame: FrameType, event: str, _arg: object) -> Any:
        if event == "line":
            if self.called:
                self.step, self.called = self.step + 1, False
            self.hits[id(frame.f_code), frame.f_lineno] = self.step
        elif event == "return":
            self.depth -= 1
        return self.in_source

    def enter_passing(self, frame: FrameType, _event: str, _arg: object) -> Any:
        code = id(frame.f_code)
        if code not in self.suspects:
            return None
        unseen = self.unseen.get(code)
        if unseen is None:
            unseen = self.unseen[code] = set(self.suspects[code])
        if not unseen:
            return None

        def in_suspect(frame: FrameType, event: str, _arg: object) -> Any:
            if event == "line":
                unseen.discard(frame.f_lineno)
                frame.f_trace_lines = bool(unseen)
            return in_suspect

        return in_suspect

    def guard(self) -> None:
        """Start the thread that interrupts a test at its limit, whether it computes or waits."""
        if self.guarding or sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
            return
        self.guarding = True
        signal.signal(signal.SIGVTALRM, self.cut_off)
        main = threading.get_ident()

        def watch() -> None:
            while True:
                sleep(0.02)
                if 0 < self.limit < time():
                    signal.pthread_kill(main, signal.SIGVTALRM)

        threading.Thread(target=watch, daemon=True).start()

    def cut_off(self, _signal: int, frame: FrameType | None) -> None:
        # Raise only below the test's own code, never in the runner's bookkeeping.
        while frame and self.limit:
            if frame.f_code.co_filename == self.file:
                raise TooSlow
            frame = frame.f_back
