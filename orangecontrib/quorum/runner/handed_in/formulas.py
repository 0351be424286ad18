"""Formula and Curve Fit evaluate their expressions as Python. Only arithmetic is let through."""

import ast
import math
from collections.abc import Iterator
from typing import Any

_FUNCTIONS = {
    *("abs", "float", "int", "max", "min", "round", "mean", "median", "std", "var", "sum"),
    *("nanmax", "nanmean", "nanmedian", "nanmin", "nanstd", "nansum", "nanvar"),
    *("arccos", "arcsin", "arctan", "power"),
    *(name for name in dir(math) if not name.startswith("_")),
} - {"comb", "factorial", "perm"}
_PLAIN = (
    *(ast.Expression, ast.Constant, ast.Load, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp),
    *(ast.BinOp, ast.Tuple, ast.List, ast.unaryop, ast.boolop, ast.cmpop),
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.BitAnd, ast.BitOr),
)
# With whole numbers, a power or a repeated text can fill any memory.
LARGEST_WHOLE_FACTOR = 10_000


def expressions_in(settings: dict[str, Any]) -> Iterator[Any]:
    """In the settings themselves, and in those that were saved for particular data."""
    contexts = (getattr(each, "values", {}) for each in settings.get("context_settings", ()))
    for values in (settings, *contexts):
        if "expression" in values:
            yield values["expression"]
        stored = values.get("descriptors", ())
        # A context pairs each value with a number.
        is_paired = isinstance(stored, tuple) and len(stored) == 2 and isinstance(stored[1], int)
        yield from (
            getattr(each, "expression", each) for each in (stored[0] if is_paired else stored)
        )


def is_arithmetic(expression: Any) -> bool:
    if not isinstance(expression, str):
        return False
    try:
        tree = ast.parse(expression.strip() or "0", mode="eval")
    except (SyntaxError, ValueError, RecursionError):
        return False
    return all(map(_is_plain, ast.walk(tree)))


def _is_plain(node: ast.AST) -> bool:
    if isinstance(node, ast.Name):
        return not node.id.startswith("__")
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name) and node.func.id in _FUNCTIONS and not node.keywords
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        inside = [each for side in (node.left, node.right) for each in ast.walk(side)]
        has_a_column = any(isinstance(each, ast.Name) for each in ast.walk(node.left))
        is_tower = any(isinstance(each, ast.Pow) for each in inside)
        return has_a_column or not (is_tower or any(map(_is_large, inside)))
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Mod):
        return not any(map(_is_a_sequence, (node.left, node.right)))
    return isinstance(node, _PLAIN)


def _is_large(node: ast.AST) -> bool:
    value = getattr(node, "value", None)
    return isinstance(value, int) and value > LARGEST_WHOLE_FACTOR


def _is_a_sequence(node: ast.AST) -> bool:
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
    return is_text or isinstance(node, ast.Tuple | ast.List)
