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
"""The texts of the labels that a target declares when the timeline is activated."""

EVENT_CLASSES = ("start_of_life", "end_of_life")
"""The labels that each name an event class."""

STATIC_GUID_BIT = 1 << 63
"""The bit that is set in the GUIDs of labels and event classes, and in no others."""
