"""Print, as JSON, what Python's own parser finds in the files named on standard input."""

import ast
import json
import sys
from collections.abc import Iterator
from pathlib import Path


def definitions(
    node: ast.AST, *, in_class: bool
) -> Iterator[tuple[str, int, int | None]]:
    """Yield name, first line and last line of classes, functions and module variables."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            first = min([child.lineno, *(d.lineno for d in child.decorator_list)])
            yield child.name, first, child.end_lineno
            if isinstance(child, ast.ClassDef):
                yield from definitions(child, in_class=True)
        elif isinstance(child, (ast.Assign, ast.AnnAssign)):
            targets = child.targets if isinstance(child, ast.Assign) else [child.target]
            for target in targets:
                if isinstance(target, ast.Name) and not in_class:
                    yield target.id, child.lineno, child.end_lineno
        elif not isinstance(child, ast.expr):
            yield from definitions(child, in_class=in_class)


def main() -> None:
    """Skip the files that this Python cannot parse."""
    found: list[dict[str, object]] = []
    for path in sys.stdin.read().splitlines():
        try:
            tree = ast.parse(Path(path).read_bytes())
        except (SyntaxError, ValueError):
            continue
        found += [
            {"Path": path, "Name": name, "Line": first, "End": last}
            for name, first, last in definitions(tree, in_class=False)
            if name != "_"
        ]
    json.dump(found, sys.stdout)


main()
