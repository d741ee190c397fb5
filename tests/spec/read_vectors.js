// Decodes packets with the JavaScript parsers that Kaitai generates from spec/formats.
// Usage: node read_vectors.js FOLDER_OF_PARSERS, with `kaitai-struct` on NODE_PATH.
// Standard input: a JSON list of vectors. Standard output: a list of their decoded values.
const path = require("path");
const KaitaiStream = require("kaitai-struct/KaitaiStream");
const { Packet } = require(path.resolve(process.argv[2], "Packet.js"));
const { DeclaredMessage } = require(path.resolve(process.argv[2], "DeclaredMessage.js"));
const { TimelineMessages } = require(path.resolve(process.argv[2], "TimelineMessages.js"));

// The runtime's own readers give a double, which can't hold a GUID.
KaitaiStream.prototype.readU8le = function () {
  const low = BigInt(this.readU4le());
  return (BigInt(this.readU4le()) << 32n) | low;
};
KaitaiStream.prototype.readU8be = function () {
  const high = BigInt(this.readU4be());
  return (high << 32n) | BigInt(this.readU4be());
};

const text = (bytes) => Buffer.from(bytes).toString("latin1");
const string = (parsed) => (parsed ? text(parsed.characters) : null);
const clipped = (parsed) => text(parsed.padded.subarray(0, parsed.lenTerminated - 1));
const version = (parsed) => [parsed.major, parsed.minor, parsed.patch];
const records = (table, read) => table.map((pointer) => read(pointer.record));
const samples = (body) => body.samples.map(({ uid, value }) => ({ uid, value }));

const counter = (record) => ({
  uid: record.uid,
  max_uid: record.maxUid,
  name: string(record.name),
  description: string(record.description),
  units: string(record.units),
  counter_class: record.counterClass,
  interpolation: record.interpolation,
  multiplier: Number.isFinite(record.multiplier) ? record.multiplier : String(record.multiplier),
  device_uid: record.deviceUid,
  counter_set_uid: record.counterSetUid,
});

const MESSAGES = [
  (m) => ({ kind: "label", guid: m.guid, text: string(m.text) }),
  (m) => ({ kind: "entity", guid: m.guid }),
  (m) => ({ kind: "event_class", guid: m.guid, name_guid: m.nameGuid }),
  ({ linkType, guid, head, tail, attribute }) => ({
    kind: "relationship", link_type: linkType, guid, head, tail, attribute,
  }),
  (m) => ({ kind: "event", timestamp: m.timestamp, thread_id: BigInt(m.threadId), guid: m.guid }),
];

const streamOf = (bytes) => new KaitaiStream(Uint8Array.from(bytes).buffer);

// The argument types that the last timeline directory before a vector gives to a message's id.
function argumentTypes(vector, id) {
  const stream = streamOf(Buffer.from(vector.before, "hex"));
  let declarations = [];
  while (!stream.isEof()) {
    const { body } = new Packet(stream, null, null, vector.byte_order === "big", vector.thread_id_size);
    declarations = body.declarations ?? declarations;
  }
  const found = declarations.find((each) => each.declarationId === id);
  if (!found) throw new RangeError("an undeclared id");
  return clipped(found.argumentTypes);
}

// The parser stops at a further message. Read that by its declaration, and go on behind it.
function messages(body, vector) {
  const parameters = [null, null, vector.byte_order === "big", vector.thread_id_size];
  return body.messages.flatMap(({ declarationId, rest, arguments: known }) => {
    if (known) return MESSAGES[declarationId](known);
    const stream = body._io;
    stream.seek(stream.size - rest.length - 4);
    const further = new DeclaredMessage(stream, ...parameters, argumentTypes(vector, declarationId));
    const values = further.arguments.map((each) => string(each.text) ?? String(each.word ?? each.longWord));
    return [
      { kind: "other_message", declaration_id: declarationId, arguments: values },
      ...messages(new TimelineMessages(stream, ...parameters), vector),
    ];
  });
}

const BODIES = {
  stream_metadata: (body) => {
    const { ofsInfo, ofsHardwareVersion, ofsSoftwareVersion, ofsProcessName } = body;
    const offsets = [ofsInfo, ofsHardwareVersion, ofsSoftwareVersion, ofsProcessName];
    if (Math.min(...offsets, body.ofsVersionTable) < 40) throw new RangeError("in the fixed part");
    return {
      magic: body.magic,
      version: version(body.version),
      max_body_length: body.maxLenBody,
      pid: body.pid,
      info: text(body.info),
      hardware_version: text(body.hardwareVersion),
      software_version: text(body.softwareVersion),
      process_name: text(body.processName),
      packet_versions: body.versionTable.entries.map((entry) => ({
        family: entry.typeWord >>> 26,
        id: (entry.typeWord >>> 16) & 0x3ff,
        version: version(entry.version),
      })),
    };
  },
  counter_directory: (body) => ({
    devices: records(body.devices, (r) => ({ uid: r.uid, name: string(r.name), cores: r.cores })),
    counter_sets: records(body.counterSets, (r) => ({
      uid: r.uid, name: string(r.name), count: r.count,
    })),
    categories: records(body.categories, (r) => ({
      name: string(r.name), counters: records(r.counters, counter),
    })),
  }),
  periodic_counter_selection: (body) => ({ period: body.period ?? null, uids: body.uids }),
  per_job_counter_selection: (body) => ({ object_id: body.objectId ?? null, uids: body.uids }),
  periodic_counter_capture: (body) => ({ timestamp: body.timestamp, samples: samples(body) }),
  per_job_counter_capture: (body, header) => ({
    after: header.packetId === 9,
    timestamp: body.timestamp,
    object_id: body.objectId,
    samples: samples(body),
  }),
  timeline_directory: (body) => {
    const last = body.declarations.at(-1)?.argumentNames;
    return {
      stream_version: body.streamVersion,
      guid_size: body.lenGuid,
      thread_id_size: body.lenThreadId,
      declarations: body.declarations.map((each) => ({
        declaration_id: each.declarationId,
        name: clipped(each.name),
        display_name: clipped(each.displayName),
        argument_types: clipped(each.argumentTypes),
        argument_names: clipped(each.argumentNames),
      })),
      missing_bytes: last ? last.lenPadded - last.padded.length : 0,
    };
  },
  timeline_messages: (body, _, vector) => ({ messages: messages(body, vector) }),
  unknown: (body, header) => ({
    family: header.family, id: header.packetId, body: Buffer.from(body).toString("hex"),
  }),
};

function decode(vector) {
  const stream = streamOf(Buffer.from(vector.bytes, "hex"));
  try {
    const packet = new Packet(stream, null, null, vector.byte_order === "big", vector.thread_id_size);
    const name = Packet.PacketTypes[packet.packetType] ?? "unknown";
    const type = name.toLowerCase().replace(/_(before|after)$/, "");
    return { type, ...BODIES[type]?.(packet.body, packet.header, vector) };
  } catch (error) {
    if (error instanceof TypeError) throw error; // A mistake of ours, and not of the packet.
    return null;
  }
}

const vectors = JSON.parse(require("fs").readFileSync(0, "utf8"));
const asJson = (_, value) => (typeof value === "bigint" ? String(value) : value);
process.stdout.write(JSON.stringify(vectors.map(decode), asJson));
