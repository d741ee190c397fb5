"""The test vectors, as a user of the JSON files would load them."""

import json

from tests.support import ROOT

FOLDER = ROOT / "spec/vectors"
FILES = {
    path.name: json.loads(path.read_text())
    for path in sorted(FOLDER.glob("*.json"))
    if path.name != "schema.json"
}
VECTORS = {
    f"{name.removesuffix('.json')}/{vector['name']}": vector
    | {"before": bytes.fromhex("".join(file["context_packets"][key] for key in vector["context"]))}
    for name, file in FILES.items()
    for vector in file["vectors"]
}
