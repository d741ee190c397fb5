"""The commands that give no verdict."""
