"""The texts that give the graph its meaning. Their GUIDs differ between platforms."""

WELL_KNOWN_LABELS = (
    "name",
    "type",
    "index",
    "backendId",
    "child",
    "execution_of",
    "processId",
    "layer",
    "workload",
    "network",
    "connection",
    "inference",
    "workload_execution",
    "start_of_life",
    "end_of_life",
)

EVENT_CLASSES = ("start_of_life", "end_of_life")
"""The labels that each name an event class."""

STATIC_GUID_BIT = 1 << 63
"""Set in the GUIDs of labels and event classes, and in no others."""
