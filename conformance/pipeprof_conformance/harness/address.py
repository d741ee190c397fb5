"""The address at which the two ends meet."""

from pipeprof_conformance.support.errors import UsageError
from pipeprof_ref.transport import ADDRESS_VARIABLE, Address, AddressError


def parse_address(text: str | None) -> Address:
    """The address that `--address` or else the environment gives. Raises UsageError."""
    try:
        return Address.parse(text)
    except AddressError as error:
        raise UsageError(f"{ADDRESS_VARIABLE if text is None else '--address'}: {error}") from None
