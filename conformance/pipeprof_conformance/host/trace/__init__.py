"""A host's transcript, decoded."""
