"""Records a test run for darn, and picks the tests that darn asked for.

DARN_RUN names a folder. Its plan.json says which tests to run and whether to
trace them; records.jsonl gets one line per event.
"""

from __future__ import annotations

import os
import signal
import sys
import threading
import traceback
from json import JSONEncoder, load
from os import write
from types import FrameType, TracebackType
from typing import Callable, Sequence, TypeVar

from darn_trace import Tracer
from sitecustomize import is_own

Test = TypeVar("Test")

# A test that computes for this long has its stack noted, in case it never ends.
BUSY_SECONDS = 0.5

encode = JSONEncoder().encode


class Session:
    """One process's test run."""

    def __init__(self) -> None:
        self.folder = os.environ["DARN_RUN"]
        with open(os.path.join(self.folder, "plan.json"), encoding="utf-8") as file:
            plan = load(file)
        self.only: list[str] = plan["only"] or []
        self.tracer = Tracer(self.folder, plan["trace"]) if plan["trace"] else None
        path = os.path.join(self.folder, "records.jsonl")
        self.records = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        self.started = False
        self.test = ""
        self.verdict = ""

    def start(self) -> None:
        if not self.started:
            self.started = True
            self.record("start")

    def end(self, *, complete: bool) -> None:
        if not complete:
            self.record("stopped")
        self.record("end")
        self.started = False

    def select(self, tests: Sequence[Test], name: Callable[[Test], str]) -> list[Test]:
        """The tests to run, in the order to run them."""
        if self.tracer:
            return [tests[i] for i in self.tracer.order([name(test) for test in tests])]
        wanted = set(self.only)
        return [test for test in tests if not wanted or name(test) in wanted]

    def begin(self, test: str, file: str) -> None:
        os.environ["DARN_IN_TEST"] = "1"
        self.test, self.verdict = test, "skipped"
        self.record("begin")
        if self.tracer:
            self.tracer.begin(test, file)
        else:
            self.watch(BUSY_SECONDS)

    def passed(self) -> None:
        if self.verdict == "skipped":
            self.verdict = "passed"

    def failed(self, text: str, error: BaseException | None, file: str = "", line: int = 0) -> None:
        """Record a test's first failure, or one outside any test. Without a stack, it is at file and line."""
        if self.tracer:
            self.tracer.fail(error)
        elif self.verdict != "failed":
            stack = places(error) if error else []
            fallback = [{"path": file, "line": line}] if file else []
            self.record("failed", text=text[:20_000], places=stack or fallback)
        if self.test:
            self.verdict = "failed"

    def finish(self) -> None:
        if self.tracer:
            self.tracer.finish()
        else:
            self.watch(0)
        if self.verdict != "failed":
            self.record(self.verdict)
        self.test, self.verdict = "", ""
        os.environ.pop("DARN_IN_TEST", None)

    def watch(self, seconds: float) -> None:
        """Arm the processor-time timer, which tests' own alarms and sleeps never meet."""
        if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
            if seconds and signal.getsignal(signal.SIGVTALRM) == signal.SIG_DFL:
                signal.signal(signal.SIGVTALRM, self.note_busy)
            if signal.getsignal(signal.SIGVTALRM) == self.note_busy:
                signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)

    def note_busy(self, _signal: int, frame: FrameType | None) -> None:
        stack: list[dict[str, object]] = []
        while frame and len(stack) < 50:
            if is_own(frame.f_code.co_filename):
                stack.insert(0, {"path": frame.f_code.co_filename, "line": frame.f_lineno})
            frame = frame.f_back
        self.record("busy", places=stack)

    def record(self, event: str, **fields: object) -> None:
        write(self.records, (encode({"event": event, "test": self.test, **fields}) + "\n").encode())


def places(error: BaseException) -> list[dict[str, object]]:
    """The project's frames of an exception, innermost last."""
    found = own_frames(error.__traceback__)
    cause = error.__cause__ or error.__context__
    if cause and not found:
        return places(cause)
    if isinstance(error, SyntaxError) and is_own(error.filename or ""):
        found.append((error.filename or "", error.lineno or 0))
    return [{"path": path, "line": line} for path, line in found]


def own_frames(stack: TracebackType | None) -> list[tuple[str, int]]:
    frames = ((frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(stack))
    return list(dict.fromkeys(frame for frame in frames if is_own(frame[0])))


def describe(error: BaseException) -> str:
    """An exception in words, with the one that led to it if the project raised that."""
    text = summary(error)
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    if cause and (frames := own_frames(cause.__traceback__)):
        text += "\nafter {} at {}:{}".format(summary(cause).split("\n")[0], *frames[-1])
    return text


def summary(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}"
    text = "".join(traceback.format_exception_only(type(error), error)).rstrip()
    return text[len("AssertionError: ") :] if text.startswith("AssertionError: assert ") else text


session = Session()
