"""Runs pieces of code in one namespace, for the python tool.

Each line of standard input is JSON: a string to run, or null to interrupt.
At the start and after each piece comes the marker given as the argument, then
"ok" or "failed".
"""

import ast
import json
import linecache
import os
import queue
import signal
import sys
import threading
import traceback
import types
from typing import TextIO


def main() -> None:
    marker = sys.argv.pop()
    # Private copies, so that the code can read, close or redirect its streams.
    orders, verdicts = os.fdopen(os.dup(0)), os.dup(2)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.path.insert(0, "")
    module = sys.modules["__main__"] = types.ModuleType("__main__")

    pieces: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(orders, pieces), daemon=True).start()
    count, verdict = 0, "ok"
    while True:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        os.write(verdicts, f"\n{marker}{verdict}\n".encode())
        source, count = pieces.get(), count + 1
        signal.signal(signal.SIGINT, signal.default_int_handler)
        verdict = "ok" if run(source, f"<call {count}>", vars(module)) else "failed"


def listen(orders: TextIO, pieces: "queue.SimpleQueue[str]") -> None:
    for line in orders:
        source = json.loads(line)
        if source is None:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        else:
            pieces.put(source)


def run(source: str, name: str, variables: dict[str, object]) -> bool:
    """Runs code as a notebook does, showing the value of a last expression."""
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    try:
        body = ast.parse(source, name).body
        last = [body.pop()] if body and isinstance(body[-1], ast.Expr) else []
        exec(compile(ast.Module(body, []), name, "exec"), variables)  # noqa: S102
        if last:
            exec(compile(ast.Interactive(last), name, "single"), variables)  # noqa: S102
    except SystemExit as error:
        if error.code:
            print(f"SystemExit: {error.code}", file=sys.stderr)
        return not error.code
    except BaseException as error:  # noqa: BLE001
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != name:
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        return False
    return True


main()
