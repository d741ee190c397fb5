"""Every number that decides a verdict. Times are in nanoseconds.

`make spec` generates this file from spec/thresholds.yaml.
"""

# Deadlines.

DEADLINE = 3_000_000_000
"""How long anything that is due may take."""
ACTION_WITHIN = 20_000_000_000
"""How long an adapter may take over one line."""
LONGEST_SPEND = 10_000_000_000
"""How long the executions of one line `spend` are asked to take, in all."""
PROMPT_SELECTION = 1_000_000_000
"""How long it may take to stop or shorten a long period (T-SEL-PROMPT)."""
PROMPT_EXIT = 2_000_000_000
"""How long a prompt exit may take (T-EXIT-PROMPT)."""
LATEST_EXIT = 10_000_000_000
"""How long any exit may take, unless the period is longer (T-SURVIVE)."""
SHORTEST_REPEAT = 450_000_000
"""The shortest mean interval of the metadata: 0.5 s, less some jitter."""
LONGEST_REPEAT = 3_200_000_000
"""The longest interval of the metadata: 3 s, plus some jitter."""

# How long the suite waits.

START_WITHIN = 6_000_000_000
"""For a program that it has started to connect, or to listen."""
LAUNCH_WITHIN = 15_000_000_000
"""The same for a program that is started on another machine."""
TARGET_ATTACHES_WITHIN = 30_000_000_000
"""For a target that someone else starts to connect."""
HOST_ATTACHES_WITHIN = 3_000_000_000
"""For a host that is running already to accept."""
MARGIN = 100_000_000
"""Beyond a deadline, so that a wait that times out shows a breach."""
LONGEST_WAITED_OUT = 15_000_000_000
"""For a target to sleep through a period. A longer one isn't waited for."""
OPTIONAL_REPLY_WITHIN = 100_000_000
"""For a reply that the target needn't send."""
RECONNECT_WITHIN = 1_500_000_000
"""For a target that needn't connect again to do so."""
USUAL_REPEAT = 1_000_000_000
"""For more metadata, if too few copies came to show the target's interval."""
STATUS_WITHIN = 500_000_000
"""For a wrapper to exit with the status of a target that has ended."""
HANGS_UP_WITHIN = 100_000_000
"""For a host to hang up in reaction to a packet."""
SELECTS_WITHIN = 250_000_000
"""For a host that needn't select to do so."""

# Sizes.

LARGEST_STREAMED = 1_040_000
"""The bytes of the largest packet that gatord streams (T-FRAME-LARGE)."""
LARGEST_STORED = 4_190_000
"""The bytes of the largest packet that gatord stores (T-FRAME-LIMIT)."""
MAX_PROCESS_NAME = 60
"""The characters of the longest process name."""
ATOMIC_WRITE = 4_096
"""A command with a body of this many bytes may be cut by the system."""
MOST_SELECTED = 1_000
"""A selection of everything has at most this many uids, as gatord's has."""

# Where ordinary use ends, and a stressor begins.

MAX_BATCH = 5
"""Commands in one write. More are a burst."""
MAX_ORDINARY_BODY = 8_192
"""The bytes of a command's body."""
MAX_ORDINARY_LAYERS = 10
"""The inner layers of one network."""
MAX_ORDINARY_LOADED = 24
"""All the layers that are loaded at once."""
MAX_ORDINARY_UNLOADS = 3
"""Unloads in one process."""
MAX_ORDINARY_RATE = 100
"""Inferences in a second. An application that runs more is busy."""
ENOUGH_FOR_A_RATE = 10
"""Fewer inferences than this never make an application busy."""
LONG_PERIOD = 2_000_000_000
"""A capture period of this length is long."""
LARGE_BODY = 65_536
"""A body of this many bytes is large for a host."""
LONG_GAP = 1_000_000_000
"""A silence of this length is long for a host."""
BUSY_STREAM = 65_536
"""A stream of more bytes than this is a busy one for a host."""

# What it takes for a requirement to be held.

BURST = 200
"""Commands in one write, all answered (T-READ-BURST)."""
BACK_TO_BACK = 50
"""Inferences with no pause between them (T-TL-BUSY)."""
LARGE_NETWORK = 100
"""Inner layers, reported on activation (T-TL-STRUCTURE-LARGE)."""
MANY_UNLOADS = 20
"""Unloads in one process (T-TL-UNLOAD)."""
SLOW_READING = 600_000_000
"""How long the host then reads slowly, at about 400 kB/s (T-SLOW-HOST)."""
HOST_PAUSE = 2_000_000_000
"""How long the host stops reading (T-SLOW-HOST)."""
INFERENCES_IN_PAUSE = 300
"""Inferences that run meanwhile (T-SLOW-HOST)."""
MIN_SURVIVAL_TIME = 900_000_000
"""How long a target is seen alive after a stressor that has no reply."""
PERIODS_AFTER_STOP = 4
"""Periods without a capture, after a stop (T-SEL-STOP)."""
QUIET_REPEATS = 2
"""Intervals without metadata, after the ack (T-META-STOP)."""
COPIES_FOR_AN_INTERVAL = 3
"""Copies of the metadata, before the ack (T-META-REPEAT)."""
MORE_THAN_A_SOCKET = 262_144
"""Bytes that a host has read from one target (H-DRAIN)."""
TARGETS_AT_ONCE = 16
"""Targets that a host has acknowledged, all connected (H-CONCURRENT)."""
TIME_TO_SPEAK_FIRST = 200_000_000
"""How long a host waits in silence for the metadata (H-ACK-WAIT)."""
EXAMPLES = 20
"""Random scripts. A run with fewer has no planned ones either, and is partial."""

# Rates and clocks.

RATE_TOLERANCE = 1.5
"""The factor by which the mean interval of samples may miss the period."""
RATE_PERIODS = 15
"""The rate is measured over at least this many periods."""
RATE_TIME = 700_000_000
"""The rate is measured for at least this long."""
SHARE_RESTARTED = 0.2
"""It isn't measured if repeated selections can have restarted this share of the periods."""
SHORTEST_MEASURED_PERIOD = 10_000_000
"""The machine's scheduling can swamp a shorter period."""
SLOW_PERIOD = 1_000_000_000
"""From this period on, rounds are counted one by one."""
ROUNDS_TO_SPARE = 10
"""At a shorter period, this many rounds more than are due prove nothing."""
SLOW_ROUNDS_TO_SPARE = 2
"""At a slow period, a stale round and the first one take no time."""
WITH_THE_ECHO = 5_000_000
"""Rounds that come this soon after an echo can be stale ones."""
STEADY_ROUNDS = 2
"""This many rounds in a row show that capture runs, or that it has ended."""
FRESH_ROUND = 4
"""Earlier rounds behind an echo can hold samples that were taken before it."""
MOST_SAMPLES_IN_A_ROUND = 64
"""The most timestamps that a backend is expected to report at once."""
CLOSE_SAMPLES = 0.6
"""Samples are of one round if they are this share of the period apart."""
SHARE_OF_CLOSE_SAMPLES = 0.34
"""If this share of a counter's samples are, it has several in a round."""
COARSEST_TICK = 20_000_000
"""A target's clock may stand still for this long."""
CLEAR_OF_A_DEACTIVATION = 100_000_000
"""A sample that comes so long after a deactivation was taken after it."""
FINEST_TICK = 1_000_000
"""Every comparison of event times allows for at least this much."""
DRIFT = 0.02
"""The share by which a target's clock may run faster or slower than ours."""
TIME_FOR_A_UNIT = 100_000_000
"""Less time than this can't show the unit of a timestamp."""
SAMPLES_FOR_A_UNIT = 3
"""Fewer samples than this can't show it either."""
CLOCK_TOLERANCE = 2
"""The factor by which timestamps may fall behind the arrival of their samples."""
WRONG_UNIT = 10
"""No stall explains timestamps that fall behind by this factor."""
CLOCK_SLACK = 1_000_000_000
"""How far a timestamp may lie from the system's own clock (T-CAP-CLOCK)."""
OUT_OF_STEP = 10_000_000_000
"""Events and samples that are this far apart are on two clocks (T-TL-CLOCK)."""
AT_ONCE = 20_000_000
"""Packets that come this close together were sent together."""

# Counts and losses.

HIGHEST_START = 2_147_483_647
"""The most that an adapter's delta counter holds at its start."""
SHARE_REPORTED = 0.9
"""The share of its counted inferences that a busy application must report."""
SAMPLES_UNDER_WAY = 3
"""Besides, the inferences of this many samples may still be under way."""
MANY_RUNS = 100
"""With fewer inferences or executions, any missing part can be a loss."""
SHARE_NEVER_WRITTEN = 0.95
"""If this share of them lack a part, it was never written, and not lost."""

# Cause and effect.

HOST_REACTS_WITHIN = 50_000_000
"""In a test, a hang-up this soon after a packet is a reaction to it."""
WATCHED_HOST_REACTS_WITHIN = 250_000_000
"""The same for a host that is only watched."""
WATCHED_TARGET_REACTS_WITHIN = 500_000_000
"""The same for the death of a target that is only watched."""
EXIT_SEEN_WITHIN = 1_000_000_000
"""A watched command's status is that of a target that ended this close to it."""

# Repeats and stalls.

FURTHER_TRIES = 13
"""How often a script is tried again, at most, for a rare failure to recur."""
TRIES_FOR_ALWAYS = 3
"""A script that crashes this often, and never passes, fails every time. Other failures need one try less."""
CONTROLS_PER_TRY = 3
"""Tries of a control, for each try of a script that fails now and then."""
MAX_TRIES_AFTER_STALL = 4
"""How often a script is tried in all, if the machine keeps stalling."""
MAX_SEARCHES = 8
"""Searches for the script that made a shared process fail later."""
MAX_REPEATS = 200
"""Repeats of scripts and controls in a whole run."""
SHORTEST_STALL = 50_000_000
"""A delay of the suite's own is recorded as a stall from this length."""
SLOWDOWN = 4
"""The suite's own work may take this many times its processor time, and be no stall."""
SLOW_START = 500_000_000
"""A delay of this length after a program's start is recorded as a stall."""
WAIT_FOR_LITTLE_WORK = 20
"""A thread that waits this many times as long as it runs is idle, not starved."""
SHARE_STALLED = 0.2
"""Lateness is discounted if stalls took more than this share of the wait."""
STALL_BEFORE_A_CRASH = 75_000_000
"""After a crash with such a stall, the script is repeated alone."""
LONG_STALL = 300_000_000
"""A try with such a stall is repeated if it didn't show what it aimed at."""

# The cost of each way to read a reply, of which the cheapest is taken.

COST_OF_A_LEGAL_CHOICE = 0.0009765625
"""An option that the target has. Many cost less than a stray."""
COST_OF_AN_UNPROMPTED_CHANGE = 1
"""The timeline comes on without an activation."""
COST_OF_AN_EARLY_OPTION = 2
"""An optional reply comes before the required one."""
COST_OF_ECHOING_MALFORMED = 3
"""A malformed selection is echoed."""
COST_OF_A_REPLY_STILL_DUE = 3
"""A reply hasn't come, and isn't late."""
COST_OF_A_STRAY_DIRECTORY = 4
"""A directory answers nothing."""
COST_OF_A_LOST_REPLY = 10
"""A reply is lost. This and all dearer ways are faults."""
COST_OF_A_STRAY_ECHO = 11
"""An echo answers nothing."""
COST_OF_A_WRONG_ECHO = 12
"""An echo doesn't fit its selection."""
MANY_WRONG_ECHOES = 50
"""With more wrong echoes than this, they are paired by their order alone."""
MAX_LAG = 256
"""A reading with a fault is given up when a cheaper one is this many packets ahead."""

# Budgets, past which nothing is decided.

STEPS_PER_PACKET = 10
"""Steps in pairing replies with commands, for each packet."""
MAX_DETOURS = 300_000
"""Further steps in that pairing."""
FEW_NETWORKS = 30
"""With more networks, those that match in the order of their loads are paired first."""
MAX_NETWORKS = 100
"""Networks that are left to be paired in any order."""
MAX_LAYERS = 100_000
"""The layers of all the networks that an adapter loads in one case."""
MAX_RUNS_IN_A_LINE = 1_000_000
"""Inferences of one adapter line that are looked for in the timeline."""
MAX_BACKTRACKS = 20_000
"""Steps in pairing the layers of one network."""
MAX_PAIRINGS = 120
"""Pairings of layers whose runs are compared."""
MAX_COMPARISONS = 20_000_000
"""Executions that are compared with an input's at one time."""
ALL_PAIRS = 200
"""Later adapter lines are timed only against the first, and the one before."""
MAX_TARGET_CONNECTIONS = 16
"""Connections of one program at once."""
MAX_UNASKED = 500
"""Packets on one connection that are no reply, sample or timeline message."""
MAX_UNDUE = 20_000
"""Captures on one connection, beyond twice what its selections call for."""
MAX_TIMELINE_PACKETS = 500_000
"""Packets of timeline messages on one connection."""
MAX_RECORDED = 268_435_456
"""Bytes from the subject in one case."""
MAX_FLOODS = 3
"""Tries that exceed one of the last five. Then the run is given up."""
