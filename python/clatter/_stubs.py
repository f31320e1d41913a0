"""Gives the compiled module the signatures and docstrings of _core.pyi, so that they are written once."""

import ast
import re
from functools import cache
from pathlib import Path
from types import ModuleType


@cache
def _functions() -> dict[tuple[str, str], ast.FunctionDef]:
    """By class and name. Of overloads, the last."""
    tree = ast.parse(Path(__file__).with_name("_core.pyi").read_text(encoding="utf-8"))
    scopes = {"": tree.body} | {node.name: node.body for node in tree.body if isinstance(node, ast.ClassDef)}
    return {
        (scope, node.name): node for scope, body in scopes.items() for node in body if isinstance(node, ast.FunctionDef)
    }


def described(scope: type | ModuleType, name: str) -> tuple[str, str]:
    """The signature and the docstring. Private functions are not in the stubs."""
    function = _functions().get((scope.__name__ if isinstance(scope, type) else "", name))
    if function is None:
        return f"def {name}(*arguments)", ""
    signature = f"def {name}({ast.unparse(function.args)}) -> {ast.unparse(function.returns or ast.Constant(None))}"
    for alias, meaning in {
        r"\b[dr]\.": "",
        "_Body": "BodyId | str",
        "_File": "str | PathLike",
        r"\b_(?=[A-Z])": "",
    }.items():
        signature = re.sub(alias, meaning, signature)
    return signature, ast.get_docstring(function) or ""
