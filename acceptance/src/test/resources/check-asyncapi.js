// Prints the errors that the AsyncAPI parser finds in a file, and the address and messages of each channel.
const { readFileSync } = require("node:fs");
const { Parser } = require("@asyncapi/parser");
const { AvroSchemaParser } = require("@asyncapi/avro-schema-parser");

new Parser({ schemaParsers: [AvroSchemaParser()] })
  .parse(readFileSync(process.argv[2], "utf8"))
  .then(({ document, diagnostics }) => {
    const errors = diagnostics.filter((one) => one.severity === 0).map((one) => `${one.path.join("/")}: ${one.message}`);
    const fields = (channel) => Object.keys(channel.messages().all()[0].payload().properties() ?? {});
    const channels = (document?.channels().all() ?? []).map((channel) => [channel.address(), fields(channel)]);
    console.log(JSON.stringify({ errors, channels: Object.fromEntries(channels) }));
  });
