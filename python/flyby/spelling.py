"""Python's values as Scheme expressions."""

import math
import re

Value = float | str

ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})


def text(value: str) -> str:
    return f'"{value.translate(ESCAPES)}"'


def symbol(name: str) -> str:
    return f"'{name}" if re.fullmatch(r"[^\W\d][\w.-]*", name) else f"(string->symbol {text(name)})"


def literal(value: Value) -> str:
    if isinstance(value, str):
        return text(value)
    if not hasattr(value, "__float__"):
        raise TypeError(f'a slot holds a number or a text, such as the colour "#ff0000", and not {value!r}')
    if not math.isfinite(value):
        raise ValueError(f"a slot cannot hold {value}")
    return repr(float(value)).removesuffix(".0")


def parsed(printed: str) -> Value:
    try:
        return float(printed)
    except ValueError:
        return printed
