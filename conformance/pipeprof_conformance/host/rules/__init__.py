"""The rules for hosts."""
