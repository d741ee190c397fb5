// A small conforming target, to copy from. It has three counters and the timeline, and pretends to
// load and run networks as the adapter lines on its standard input tell it.
//
//   cc -std=c11 -Wall -Wextra minimal_target.c -o minimal-target
//   pipeprof test target --driven --strict -- ./minimal-target
//
// Comments cite the chapters in spec/ by file name, and requirements by id. There is one thread, so
// none of the races of ordering.md can occur, and a host that stops reading holds up the program.

#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define NEVER UINT64_MAX

enum { // Type words: transport-and-framing.md.
    METADATA = 0x00000000, ACK = 0x00010000, DIRECTORY = 0x00020000, REQUEST = 0x00030000,
    SELECTION = 0x00040000, PER_JOB = 0x00050000, ACTIVATE = 0x00060000, DEACTIVATE = 0x00070000,
    TIMELINE_DIRECTORY = 0x04000000, MESSAGES = 0x04010000, CAPTURE = 0x0c000000,
};
enum { HEADER = 8, MAX_BODY = 4096, MAX_COMMAND = 131080, FLOOR_US = 1000 };

enum { DELTA, ABSOLUTE };    // Counter classes.
enum { INFERENCES_RUN = 0 }; // A counter's uid is its index.
static struct counter {
    const char *name, *description;
    uint32_t class, value;
    bool selected;
} counters[] = {
    {.name = "Inferences run", .description = "Inferences that ended", .class = DELTA},
    {.name = "Jobs done", .description = "An example of a count", .class = DELTA},
    {.name = "Queue depth", .description = "An example of a level", .class = ABSOLUTE},
    {.name = "Retries", .description = "An example that is registered late", .class = DELTA},
};
static uint32_t counter_count = 3; // Those that are registered.

// The GUIDs of a network's layers and workloads follow its own.
static struct network {
    uint64_t guid;
    struct network *older;
    uint32_t count;
    struct layer {
        char name[128];
        uint32_t inputs[2], input_count; // The positions of the earlier layers that feed it.
        bool feeds_another;
    } layers[];
} *newest;

static int host = -1;            // The socket, or -1 when there is no host.
static bool active, timeline_on; // lifecycle.md
static uint64_t period_ns;
static uint64_t due = NEVER;     // When to send the metadata or, once active, the next capture.
static uint64_t next_guid;

static uint64_t now(void) { // T-CAP-CLOCK
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC_RAW, &t);
    return (uint64_t)t.tv_sec * 1000000000 + (uint64_t)t.tv_nsec;
}

// ---- The connection: transport-and-framing.md, adapters.md ----
static int connect_to(const void *address, socklen_t size) {
    int fd = socket(((const struct sockaddr *)address)->sa_family, SOCK_STREAM, 0);
    if (fd < 0 || connect(fd, address, size) == 0) return fd;
    close(fd);
    return -1;
}

static int connect_tcp(const char *host_and_port) {
    const char *colon = strrchr(host_and_port, ':');
    if (!colon) return -1;
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)(colon - host_and_port), host_and_port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
    if (getaddrinfo(name, colon + 1, &hints, &found) != 0) return -1;
    int fd = -1;
    for (struct addrinfo *a = found; a && fd < 0; a = a->ai_next)
        fd = connect_to(a->ai_addr, a->ai_addrlen);
    freeaddrinfo(found);
    if (fd >= 0) setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return fd;
}

static int connect_host(const char *name) {
    if (strncmp(name, "tcp:", 4) == 0) return connect_tcp(name + 4);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(name) >= sizeof address.sun_path) return -1;
    bool abstract = !strchr(name, '/'); // Then a NUL comes first, and the padding counts.
    memcpy(address.sun_path + abstract, name, strlen(name));
    return connect_to(&address, sizeof address);
}

static void lose_host(void) { // The application runs on (T-HANGUP).
    close(host);
    host = -1;
    active = timeline_on = false;
    due = NEVER;
}

// ---- Packets. The target chooses the byte order, so we use the machine's. ----
static uint8_t packet[HEADER + MAX_BODY], *const body = packet + HEADER;
static uint32_t length; // Of the body so far.

static void put(const void *bytes, size_t size) {
    if (size > MAX_BODY - length) abort(); // A larger directory needs a larger MAX_BODY.
    memcpy(body + length, bytes, size);
    length += (uint32_t)size;
}
static void put16(uint16_t value) { put(&value, 2); }
static void put32(uint32_t value) { put(&value, 4); }
static void put64(uint64_t value) { put(&value, 8); }
static void put_halves(uint32_t upper, uint32_t lower) { put32(upper << 16 | lower); }

static uint16_t get16(const uint8_t *at) { uint16_t value; memcpy(&value, at, 2); return value; }
static uint32_t get32(const uint8_t *at) { uint32_t value; memcpy(&value, at, 4); return value; }

static void put_string(const char *text) {
    uint32_t size = (uint32_t)strlen(text);
    put32(size + 1);
    put(text, size);
    put("\0\0\0", 4 - size % 4); // The closing NUL and the padding.
}

// Fills in the offset at `field`, counted from `base`, so that it points to what is put next.
static void point_here(uint32_t field, uint32_t base) {
    memcpy(body + field, &(uint32_t){length - base}, 4);
}

// Waits for a slow host (T-FRAME-WHOLE, T-SLOW-HOST), and raises no SIGPIPE (T-HANGUP-HALF).
static void send_packet(uint32_t type) {
    memcpy(packet, (uint32_t[]){type, length}, HEADER);
    for (size_t sent = 0; host >= 0 && sent < HEADER + length;) {
        ssize_t n = send(host, packet + sent, HEADER + length - sent, MSG_NOSIGNAL);
        if (n >= 0) sent += (size_t)n;
        else if (errno != EINTR) lose_host();
    }
    length = 0;
}

// ---- stream-metadata.md ----
static void send_metadata(void) {
    const uint32_t version = 0x00400000; // 1.0.0
    const char *texts[] = {"A minimal target", "No hardware", "1.0", "minimal-target"};
    uint32_t types[] = {METADATA, ACK, DIRECTORY, REQUEST, SELECTION, PER_JOB, // T-META-ENTRIES
                        CAPTURE, TIMELINE_DIRECTORY, MESSAGES};
    // T-META-MAGIC, T-META-LAYOUT. The last six words are five offsets and a zero.
    put((uint32_t[10]){0x45495434, version, MAX_BODY, (uint32_t)getpid()}, 40);
    for (uint32_t i = 0; i < COUNT(texts); i++) {
        point_here(16 + 4 * i, 0);
        put(texts[i], strlen(texts[i]) + 1);
    }
    point_here(32, 0);
    put_halves(COUNT(types), 0);
    for (size_t i = 0; i < COUNT(types); i++) // T-META-TABLE. The last two offer the timeline.
        put((uint32_t[]){types[i], version}, 8);
    due = now() + 1000000000; // T-META-REPEAT
    send_packet(METADATA);
}

// ---- counter-directory.md ----
static void send_directory(void) {
    put((uint32_t[]){0, 24, 0, 24, 1 << 16, 24}, 24); // No devices, no sets, and one category.
    put32(4);                                         // The category table: the record is next.
    uint32_t category = length, table = category + 12;
    put((uint32_t[]){counter_count << 16, table - category, 0}, 12); // The category's record.
    put((uint32_t[COUNT(counters)]){0}, 4 * counter_count);          // Its table of counters.
    point_here(category + 8, category);
    put_string("Minimal");
    for (uint32_t uid = 0; uid < counter_count; uid++) {
        uint32_t record = length;
        point_here(table + 4 * uid, table);
        put_halves(uid, uid);               // One core.
        put_halves(0, 0);                   // No device, and no set.
        put_halves(counters[uid].class, 0); // Linear interpolation.
        put(&(double){1}, 8);               // The multiplier.
        put((uint32_t[3]){0}, 12);          // Three offsets. That of the units stays 0.
        point_here(record + 20, record);
        put_string(counters[uid].name);
        point_here(record + 24, record);
        put_string(counters[uid].description);
    }
    send_packet(DIRECTORY);
}

// ---- selection-and-capture.md ----
static void select_counters(const uint8_t *request, uint32_t size) {
    if (size != 0 && (size < 4 || size % 2 != 0)) return; // T-READ-MALFORMED
    uint32_t period = size != 0 ? get32(request) : 0;
    if (period != 0 && period < FLOOR_US) period = FLOOR_US; // T-SEL-PERIOD
    put32(period);
    for (size_t uid = 0; uid < counter_count; uid++) counters[uid].selected = false;
    for (uint32_t at = 4; at < size; at += 2) {
        uint16_t uid = get16(request + at);
        if (uid >= counter_count || counters[uid].selected) continue; // T-SEL-FILTER, -DISTINCT
        counters[uid].selected = true;
        put16(uid);
    }
    period_ns = (uint64_t)period * 1000;
    due = period != 0 && length > 4 ? now() + period_ns : NEVER; // T-SEL-STOP
    send_packet(SELECTION);                                      // T-SEL-ECHO
}

static void send_capture(void) {
    uint64_t time = now();
    put64(time);
    for (uint16_t uid = 0; uid < counter_count; uid++) {
        if (!counters[uid].selected) continue;
        put16(uid);
        put32(counters[uid].value);
        if (counters[uid].class == DELTA) counters[uid].value = 0; // T-CAP-DELTA, T-CAP-ABSOLUTE
    }
    due += ((time - due) / period_ns + 1) * period_ns; // No drift, and no catching up (T-CAP-RATE).
    send_packet(CAPTURE);
}

// ---- timeline-packets.md ----
enum { LABEL, ENTITY, EVENT_CLASS, RELATIONSHIP, EVENT }; // Declaration ids.
enum { RETENTION_LINK, EXECUTION_LINK, DATA_LINK, LABEL_LINK };

static void send_timeline_directory(void) { // T-TL-DECLARATIONS
    const char *declarations[][4] = {
        [LABEL] = {"declareLabel", "declare label", "ps", "guid,value"},
        [ENTITY] = {"declareEntity", "declare entity", "p", "guid"},
        [EVENT_CLASS] = {"declareEventClass", "declare event class", "pp", "guid,nameGuid"},
        [RELATIONSHIP] = {"declareRelationship", "declare relationship", "Ipppp",
                          "relationshipType,relationshipGuid,headGuid,tailGuid,attributeGuid"},
        [EVENT] = {"declareEvent", "declare event", "@tp", "timestamp,threadId,eventGuid"},
    };
    put((uint8_t[]){4, 8, 4}, 3); // The version, and the sizes of a GUID and a thread id.
    put32(COUNT(declarations));
    for (uint32_t id = 0; id < COUNT(declarations); id++) {
        put32(id);
        for (int i = 0; i < 4; i++) put_string(declarations[id][i]);
    }
    send_packet(TIMELINE_DIRECTORY);
}

// Messages gather in the packet. Whoever makes some calls this before any other packet is built.
static void flush_messages(void) {
    if (timeline_on && length != 0) send_packet(MESSAGES);
    length = 0; // While the timeline is off they are dropped (T-TL-DEACTIVATE).
}

static void begin_message(uint32_t id, size_t size) { // A message never spans two packets.
    if (length + 4 + size > MAX_BODY) flush_messages();
    put32(id);
}

// ---- timeline.md ----
static uint64_t hash(uint64_t state, const char *text) { // FNV-1a, with bit 63 (T-TL-GUID-RANGE).
    for (; *text; text++) state = (state ^ (uint8_t)*text) * 0x100000001b3;
    return state | UINT64_C(1) << 63;
}
static uint64_t label_guid(const char *text) { return hash(0xcbf29ce484222325, text); }
static uint64_t class_guid(const char *name) { return hash(label_guid(name), " (event class)"); }

static void declare_label(const char *text) {
    begin_message(LABEL, 16 + strlen(text));
    put64(label_guid(text));
    put_string(text);
}

static void relate(uint32_t type, uint64_t head, uint64_t tail, uint64_t attribute) {
    begin_message(RELATIONSHIP, 36);
    put32(type);
    put((uint64_t[]){next_guid++, head, tail, attribute}, 32);
}

static void retain(uint64_t head, uint64_t tail, const char *attribute) {
    relate(RETENTION_LINK, head, tail, label_guid(attribute));
}

static uint64_t declare_entity(uint64_t guid, const char *type) {
    begin_message(ENTITY, 8);
    put64(guid);
    relate(LABEL_LINK, guid, label_guid(type), label_guid("type"));
    return guid;
}

static void describe(uint64_t entity, const char *attribute, const char *text) {
    declare_label(text);
    relate(LABEL_LINK, entity, label_guid(text), label_guid(attribute));
}

static void record_event(uint64_t entity, const char *class) {
    uint64_t event = next_guid++;
    begin_message(EVENT, 20);
    put64(now());
    put32((uint32_t)getpid()); // The id of the only thread.
    put64(event);
    relate(EXECUTION_LINK, entity, event, class_guid(class));
}

static uint64_t layer_guid(const struct network *n, uint32_t i) { return n->guid + 1 + 2 * i; }
static uint64_t workload_guid(const struct network *n, uint32_t i) { return n->guid + 2 + 2 * i; }
static bool is_inner(const struct layer *l) { return l->input_count != 0 && l->feeds_another; }

static uint64_t declare_workload(uint64_t guid, uint64_t layer) {
    describe(declare_entity(guid, "workload"), "backendId", "Pretend");
    retain(layer, guid, "child"); // T-TL-ONE-PARENT
    return guid;
}

static void report_structure(const struct network *n) {
    declare_entity(n->guid, "network");
    for (uint32_t i = 0; i < n->count; i++) {
        const struct layer *l = &n->layers[i];
        uint64_t layer = declare_entity(layer_guid(n, i), "layer");
        describe(layer, "name", l->name);
        retain(n->guid, layer, "child");
        for (uint32_t k = 0; k < l->input_count; k++)
            retain(layer_guid(n, l->inputs[k]), layer, "connection");
        if (is_inner(l)) declare_workload(workload_guid(n, i), layer);
    }
}

static void activate_timeline(void) { // T-TL-ACTIVATE
    const char *labels[] = {"name", "type", "index", "backendId", "processId", "child",
                            "connection", "execution_of", "network", "layer", "workload",
                            "inference", "workload_execution"};
    const char *classes[] = {"start_of_life", "end_of_life"};
    timeline_on = true;
    send_timeline_directory();
    for (size_t i = 0; i < COUNT(labels); i++) declare_label(labels[i]);
    for (size_t i = 0; i < COUNT(classes); i++) {
        declare_label(classes[i]);
        begin_message(EVENT_CLASS, 16);
        put((uint64_t[]){class_guid(classes[i]), label_guid(classes[i])}, 16);
    }
    for (struct network *n = newest; n; n = n->older) report_structure(n); // T-TL-STRUCTURE
    flush_messages();
}

static struct network *new_network(size_t most_layers) {
    struct network *n = calloc(1, sizeof *n + most_layers * sizeof *n->layers);
    if (!n) abort();
    return n;
}

static void add_layer(struct network *n, struct layer layer) {
    for (uint32_t k = 0; k < layer.input_count; k++) n->layers[layer.inputs[k]].feeds_another = true;
    n->layers[n->count++] = layer;
}

static void load(struct network *n) { // T-TL-LOAD
    n->guid = next_guid;
    next_guid += 1 + 2 * n->count;
    n->older = newest;
    newest = n;
    char pid[16];
    snprintf(pid, sizeof pid, "%d", (int)getpid());
    report_structure(n);
    record_event(n->guid, "start_of_life");
    describe(n->guid, "processId", pid);
    flush_messages();
}

static void infer(const struct network *n, int milliseconds_per_layer) { // T-TL-COMPLETE
    uint64_t inference = declare_entity(next_guid++, "inference");
    retain(n->guid, inference, "execution_of");
    record_event(inference, "start_of_life");
    for (uint32_t i = 0; i < n->count; i++) { // Inputs and outputs get a fresh workload, as in Arm NN.
        bool inner = is_inner(&n->layers[i]);
        uint64_t workload = inner ? workload_guid(n, i) : declare_workload(next_guid++, layer_guid(n, i));
        uint64_t execution = declare_entity(next_guid++, "workload_execution");
        retain(inference, execution, "child");
        retain(workload, execution, "execution_of");
        record_event(execution, "start_of_life");
        if (inner) poll(NULL, 0, milliseconds_per_layer); // The real work goes here.
        record_event(execution, "end_of_life");
    }
    record_event(inference, "end_of_life");
    counters[INFERENCES_RUN].value++;
    flush_messages();
}

static void unload(void) { // T-TL-UNLOAD
    struct network *n = newest;
    record_event(n->guid, "end_of_life");
    flush_messages();
    newest = n->older;
    free(n);
}

// ---- Serving the host: lifecycle.md ----
static void obey_command(uint32_t type, const uint8_t *request, uint32_t size) {
    if (!active) { // T-ACK-WAIT
        if (type != ACK || size != 0) return;
        active = true;
        due = NEVER;      // T-META-STOP
        send_directory(); // T-ACK-DIRECTORY
    } else if (type == SELECTION) select_counters(request, size);
    else if (type == REQUEST) send_directory();                     // T-DIR-REQUEST
    else if (type == ACTIVATE && !timeline_on) activate_timeline(); // T-TL-ACTIVATE-REPEAT
    else if (type == DEACTIVATE) timeline_on = false;
    // All else is skipped: T-ACK-REPEAT, T-SEL-PER-JOB, T-READ-UNKNOWN.
}

// Obeys the whole commands that have come, and sends what is due. It never waits for input.
static void serve_host(void) {
    static uint8_t input[HEADER + MAX_COMMAND];
    static size_t held;
    if (host < 0) return;
    ssize_t n = recv(host, input + held, sizeof input - held, MSG_DONTWAIT);
    if (n > 0) held += (size_t)n;
    else if (n == 0 || (errno != EAGAIN && errno != EINTR)) lose_host();
    size_t at = 0;
    while (host >= 0 && held - at >= HEADER) { // T-READ-BATCH, T-READ-BURST
        uint32_t type = get32(input + at), size = get32(input + at + 4);
        if (size > MAX_COMMAND) lose_host();  // T-READ-OVERSIZE
        if (size > held - at - HEADER) break; // T-READ-SPLIT
        obey_command(type, input + at + HEADER, size);
        at += HEADER + size;
    }
    held -= at;
    memmove(input, input + at, held);
    if (now() >= due) (active ? send_capture : send_metadata)();
}

// ---- The application: adapters.md ----
static const char *build(char *words) {
    struct network *n = new_network(strlen(words) / 2);
    for (char *word = strtok(words, " "); word; word = strtok(NULL, " ")) {
        struct layer l = {0};
        int fields = sscanf(word, "%127[^:]:%u,%u", l.name, &l.inputs[0], &l.inputs[1]);
        if (fields < 1 || (fields > 1 && (l.inputs[0] >= n->count || l.inputs[1] >= n->count))) {
            free(n);
            return "error expected NAME:INPUTS, with earlier layers as the inputs";
        }
        l.input_count = (uint32_t)fields - 1;
        add_layer(n, l);
    }
    load(n);
    return "ok";
}

static const char *obey_line(char *line) {
    char verb[10] = "";
    unsigned long long a = 0, b = 0;
    int numbers = sscanf(line, "%9s %llu %llu", verb, &a, &b) - 1;
    bool add = strcmp(verb, "add") == 0;
    if (add || strcmp(verb, "set") == 0) {
        if (numbers != 2 || a >= counter_count) return "error expected a known uid and a value";
        if (a == INFERENCES_RUN) return "unsupported";
        counters[a].value = (uint32_t)(add ? counters[a].value + b : b);
    } else if (strcmp(verb, "load") == 0) {
        if (numbers != 1 || a > 100000) return "error expected a count of at most 100000";
        struct network *n = new_network(a + 2);
        add_layer(n, (struct layer){.name = "input"});
        while (n->count <= a) add_layer(n, (struct layer){"inner", {n->count - 1}, 1, false});
        add_layer(n, (struct layer){"output", {n->count - 1}, 1, false});
        load(n);
    } else if (strcmp(verb, "build") == 0) {
        return build(strstr(line, "build") + 5);
    } else if (strcmp(verb, "reload") == 0) {
        if (!newest) return "error no network is loaded";
        struct network *n = new_network(newest->count);
        while (n->count < newest->count) add_layer(n, newest->layers[n->count]);
        load(n);
    } else if (strcmp(verb, "register") == 0) {
        if (counter_count == COUNT(counters)) return "unsupported";
        counter_count++;
    } else if (strcmp(verb, "spend") == 0) {
        if (numbers != 1 || a > 10000) return "error expected at most 10000 milliseconds";
        if (!newest) return "error no network is loaded";
        infer(newest, (int)a);
    } else if (strcmp(verb, "infer") == 0 || strcmp(verb, "rush") == 0) {
        if (numbers != 1 || a > UINT32_MAX) return "error expected a count";
        if (!newest) return "error no network is loaded";
        for (; a > 0; a--) {
            infer(newest, 0);
            serve_host(); // A long run must not make us deaf.
        }
    } else if (strcmp(verb, "unload") == 0) {
        if (!newest) return "error no network is loaded";
        unload();
    } else return "unsupported";
    return "ok";
}

// Takes one byte, since stdio would hide buffered lines from poll. False at the end of the input.
static bool read_input(void) {
    static char line[1024];
    static size_t held;
    char c;
    if (read(STDIN_FILENO, &c, 1) != 1) return false;
    if (c == '\n') {
        line[held] = '\0';
        held = 0;
        puts(obey_line(line));
        fflush(stdout);
    } else if (held < sizeof line - 1) line[held++] = c;
    return true;
}

int main(void) {
    const char *address = getenv("PIPEPROF_ADDRESS");
    if (!address || !*address) address = "gatord_namespace";
    host = connect_host(address);
    if (host >= 0) send_metadata(); // T-META-FIRST
    else fprintf(stderr, "minimal-target: can't connect to %s, so running unprofiled\n", address);
    for (;;) { // One wait for everything, so no period delays us (T-SEL-PROMPT, T-EXIT-PROMPT).
        struct pollfd fds[] = {{host, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
        uint64_t time = now();
        int wait_ms = due == NEVER ? -1 : due <= time ? 0 : (int)((due - time + 999999) / 1000000);
        poll(fds, COUNT(fds), wait_ms);
        serve_host();
        if (fds[1].revents && !read_input()) break;
    }
    // serve_host has just read what was waiting, so the close doesn't reset the connection.
    if (host >= 0) close(host);
    return 0;
}
