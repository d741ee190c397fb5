"""The checks that keep a counter directory valid."""

import math
import re

from pipeprof_ref.wire import MAX_STRING_LENGTH, Counter

from .errors import RegistrationError

# T-DIR-STRINGS
_STRING = re.compile(rf"[ -~]{{1,{MAX_STRING_LENGTH}}}")
_NAME = re.compile(rf"[A-Za-z0-9_]{{1,{MAX_STRING_LENGTH}}}")


def check_string(what: str, text: str) -> None:
    if not _STRING.fullmatch(text):
        raise RegistrationError(
            f"{what} is 1 to {MAX_STRING_LENGTH:,} printable ASCII characters, unlike {text[:60]!r}"
        )


def check_name(what: str, text: str) -> None:
    if not _NAME.fullmatch(text):
        raise RegistrationError(
            f"{what} is 1 to {MAX_STRING_LENGTH:,} letters, digits and _, unlike {text[:60]!r}"
        )


def check_number(what: str, number: int, most: int) -> None:
    if not (isinstance(number, int) and 0 <= number <= most):
        raise RegistrationError(f"{what} is a whole number from 0 to {most:,}, not {number!r}")


def check_counter(counter: Counter) -> None:
    check_string("a counter's name", counter.name)
    check_string("a counter's description", counter.description)
    if counter.units:
        check_name("a counter's unit", counter.units)
    # T-DIR-VALUES
    check_number("a counter's class", counter.counter_class, 1)
    check_number("a counter's interpolation", counter.interpolation, 1)
    if counter.multiplier == 0 or not math.isfinite(counter.multiplier):
        raise RegistrationError(f"a multiplier is finite and not 0, unlike {counter.multiplier!r}")


def check_known(what: str, name: str | None, found: object) -> None:
    if name is not None and found is None:
        raise RegistrationError(f"there is no {what} called {name!r}: add it first")
