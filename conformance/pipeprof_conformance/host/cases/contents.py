"""Steps that many cases share."""

from pipeprof_conformance.host.directories import SIMPLE
from pipeprof_conformance.host.steps import SendDirectory, SendMessages, SendMetadata, SendSamples
from pipeprof_ref.timeline import STATIC_GUID_BIT
from pipeprof_ref.wire import Event, Label

SAMPLES = SendSamples((7, 70_000, 0x01020304))
MESSAGES = SendMessages(
    tuple(Label(STATIC_GUID_BIT + 0x1000 + n, "conv 2d"[:n]) for n in (1, 2, 3, 4, 7)),
    (Event(5_000_000_123, 0x0102030405060708, 0), Event(5_000_000_456, 41, 1 << 33)),
)
WITH_TIMELINE = SendMetadata(thread_id_size=4)
EVERYTHING = (SendDirectory(SIMPLE), SAMPLES, MESSAGES)
