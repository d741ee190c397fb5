"""The checks that keep a counter directory valid."""

import math
import re

from pipeprof_ref.wire import MAX_STRING_LENGTH, Counter

from .errors import RegistrationError

_STRING = "[ -~]", "printable ASCII characters"
_NAME = "[A-Za-z0-9_]", "letters, digits and _"


def check_text(what: str, text: str, *, is_name: bool = False) -> None:
    """T-DIR-STRINGS: the name of a category, of a counter set or of a unit allows fewer characters."""
    pattern, allowed = _NAME if is_name else _STRING
    if not re.fullmatch(f"{pattern}{{1,{MAX_STRING_LENGTH}}}", text):
        raise RegistrationError(
            f"{what} is 1 to {MAX_STRING_LENGTH:,} {allowed}, unlike {text[:60]!r}"
        )


def check_number(what: str, number: int, most: int) -> None:
    if not (isinstance(number, int) and 0 <= number <= most):
        raise RegistrationError(f"{what} is a whole number from 0 to {most:,}, not {number!r}")


def check_counter(counter: Counter) -> None:
    check_text("a counter's name", counter.name)
    check_text("a counter's description", counter.description)
    if counter.units:
        check_text("a counter's unit", counter.units, is_name=True)
    # T-DIR-VALUES
    check_number("a counter's class", counter.counter_class, 1)
    check_number("a counter's interpolation", counter.interpolation, 1)
    if counter.multiplier == 0 or not math.isfinite(counter.multiplier):
        raise RegistrationError(f"a multiplier is finite and not 0, unlike {counter.multiplier!r}")
