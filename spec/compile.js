// Runs the Kaitai Struct compiler, which has only a JavaScript API.
// Standard input:  {"language": "python", "debug": false, "formats": {NAME: parsed .ksy}}
// Standard output: {FILE NAME: source}
const compiler = require("kaitai-struct-compiler");

async function main() {
  const { language, debug, formats } = JSON.parse(require("fs").readFileSync(0, "utf8"));
  const importer = { importYaml: async (name) => formats[name] };
  const files = {};
  for (const format of Object.values(formats)) {
    Object.assign(files, await compiler.compile(language, format, importer, debug));
  }
  process.stdout.write(JSON.stringify(files));
}

main().catch((error) => {
  console.error(String(error));
  process.exit(1);
});
