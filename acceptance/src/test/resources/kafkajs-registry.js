// Submits a run with the kafkajs project's registry client and a schema written by hand, and prints what comes back.
const { Kafka, Partitioners, logLevel } = require("kafkajs");
const { SchemaRegistry, SchemaType } = require("@kafkajs/confluent-schema-registry");

async function main(broker, host, id, runFile) {
  const registry = new SchemaRegistry({ host });
  const schema = JSON.stringify({
    type: "record",
    namespace: "dev.conclave.schemas",
    name: "RunRequest",
    fields: [
      { name: "id", type: ["null", "string"] },
      { name: "run_file", type: { type: "string" } },
    ],
  });
  const registered = await registry.register(
    { type: SchemaType.AVRO, schema },
    { subject: "conclave.run-requests-value" },
  );
  const kafka = new Kafka({ brokers: [broker], logLevel: logLevel.NOTHING });
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await producer.connect();
  const value = await registry.encode(registered.id, { id, run_file: runFile });
  await producer.send({ topic: "conclave.run-requests", messages: [{ value }, { value }] });

  const consumer = kafka.consumer({ groupId: id, maxWaitTimeInMs: 100 });
  await consumer.subscribe({ topics: ["conclave.events", "conclave.results"], fromBeginning: true });
  const seen = { events: [], results: [] };
  await consumer.run({
    eachMessage: async ({ topic, message }) => {
      if (String(message.key) === id) seen[topic.split(".")[1]].push(await registry.decode(message.value));
      if (seen.results.length && seen.events.some((event) => event.type === "run.finished")) {
        process.stdout.write(JSON.stringify(seen), () => process.exit(0));
      }
    },
  });
}

main(...process.argv.slice(2));
