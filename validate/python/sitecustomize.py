"""Loads darn's hooks into whichever Python a check starts, through PYTHONPATH.

Every Python process of the check runs this, so it imports next to nothing
until pytest or unittest is asked for.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from os.path import realpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

ROOT = os.environ.get("DARN_ROOT", "") + os.sep

own_files: dict[str, bool] = {}


def is_own(path: str) -> bool:
    """Whether a file is the project's, and not an installed package's."""
    own = own_files.get(path)
    if own is None:
        installed = "site-packages" in path or path.startswith("<")
        own = own_files[path] = not installed and (path.startswith(ROOT) or realpath(path).startswith(ROOT))
    return own


def reuse_installed_bytecode() -> None:
    """Let installed modules keep their bytecode.

    darn moves the cache so that the project's code is never stale. Without
    this, the standard library and every dependency would be compiled anew.
    """
    get_code = SourceFileLoader.get_code

    def get_code_from_usual_cache(self: SourceFileLoader, fullname: str) -> CodeType | None:
        folder, name = os.path.split(self.path)
        usual = f"{folder}/__pycache__/{name[:-3]}.{sys.implementation.cache_tag}.pyc"
        if is_own(self.path) or not os.path.exists(usual) or not sys.pycache_prefix:
            return get_code(self, fullname)
        prefix, sys.pycache_prefix = sys.pycache_prefix, None
        try:
            return get_code(self, fullname)
        finally:
            sys.pycache_prefix = prefix

    SourceFileLoader.get_code = get_code_from_usual_cache  # type: ignore[assignment]


class RunnerWatch:
    """An import hook that finds nothing, but sees a test runner being loaded."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if "DARN_IN_TEST" in os.environ:  # a runner that a test starts is that test's business
            return
        if name == "_pytest.config":
            plugins = os.environ.get("PYTEST_PLUGINS")
            if "darn_pytest" not in (plugins or ""):
                os.environ["PYTEST_PLUGINS"] = f"{plugins},darn_pytest" if plugins else "darn_pytest"
        elif name == "unittest.main":
            __import__("darn_unittest").install()
        elif name == "unittest.__main__":
            __import__("darn_session").session.start()


def run_shadowed_sitecustomize() -> None:
    """Run the sitecustomize that Python would have run without this one."""
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if "DARN_RUN" in os.environ and hasattr(sys, "pycache_prefix"):
    reuse_installed_bytecode()
    sys.meta_path.insert(0, RunnerWatch())
run_shadowed_sitecustomize()
