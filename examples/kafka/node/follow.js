// Prints a run's events and its result. Usage: node follow.js BROKER REGISTRY_URL RUN_ID
const { randomUUID } = require("node:crypto");
const { Kafka, logLevel } = require("kafkajs");
const { AvroDeserializer, SchemaRegistryClient, SerdeType } = require("@confluentinc/schemaregistry");

async function follow(broker, registryUrl, id) {
  const registry = new SchemaRegistryClient({ baseURLs: [registryUrl] });
  const deserializer = new AvroDeserializer(registry, SerdeType.VALUE, {});
  const kafka = new Kafka({ brokers: [broker], logLevel: logLevel.ERROR });
  const consumer = kafka.consumer({ groupId: `follow-${randomUUID()}`, maxWaitTimeInMs: 200 });
  await consumer.connect();
  await consumer.subscribe({ topics: ["conclave.events", "conclave.results"], fromBeginning: true });

  // The two topics have no order between them, so the result may come before the last event.
  let ended = false;
  let run;
  await new Promise((done) =>
    consumer.run({
      eachMessage: async ({ topic, message }) => {
        if (String(message.key) !== id) return;
        const value = await deserializer.deserialize(topic, message.value);
        if (topic === "conclave.results") {
          run = value;
        } else {
          console.log(value.type, value.agent ?? "");
          ended ||= ["run.finished", "run.rejected"].includes(value.type);
        }
        if (ended && run) done();
      },
    }),
  );
  await consumer.disconnect();
  console.log(`${run.status}:`, run.result?.final_answer ?? run.result?.summary ?? "");
}

follow(...process.argv.slice(2));
