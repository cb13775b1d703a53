// Publishes a run file. Usage: node submit.js BROKER REGISTRY_URL RUN_ID FILE
const { readFileSync } = require("node:fs");
const { Kafka, Partitioners, logLevel } = require("kafkajs");
const { AvroSerializer, SchemaRegistryClient, SerdeType } = require("@confluentinc/schemaregistry");

async function submit(broker, registryUrl, id, file) {
  const topic = "conclave.run-requests";
  const registry = new SchemaRegistryClient({ baseURLs: [registryUrl] });
  const serializer = new AvroSerializer(registry, SerdeType.VALUE, { useLatestVersion: true });
  const value = await serializer.serialize(topic, { id, run_file: readFileSync(file, "utf8") });

  const kafka = new Kafka({ brokers: [broker], logLevel: logLevel.ERROR });
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await producer.connect();
  await producer.send({ topic, messages: [{ key: id, value }] });
  await producer.disconnect();
}

submit(...process.argv.slice(2));
