"""The checks that keep a counter directory valid."""

import math
import re

from pipeprof_ref.wire import MAX_STRING_LENGTH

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


def check_multiplier(multiplier: float) -> None:
    if multiplier == 0 or not math.isfinite(multiplier):
        raise RegistrationError(f"a multiplier is finite and not 0, unlike {multiplier!r}")


def check_known(what: str, name: str | None, found: object) -> None:
    if name is not None and found is None:
        raise RegistrationError(f"there is no {what} called {name!r}: add it first")
