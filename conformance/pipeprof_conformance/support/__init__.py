"""Text, files and errors, which every other package uses. Nothing here knows the protocol."""
