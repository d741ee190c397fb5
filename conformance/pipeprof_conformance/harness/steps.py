"""The base of the steps of both roles."""

import msgspec


class StoredStep(
    msgspec.Struct, frozen=True, tag_field="step", omit_defaults=True, forbid_unknown_fields=True
):
    """A saved failure holds a step as its tag and its fields, so those never change."""
