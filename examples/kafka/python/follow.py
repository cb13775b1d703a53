"""Prints a run's events and its result. Usage: python follow.py BROKER REGISTRY_URL RUN_ID

It needs: pip install 'confluent-kafka[avro]'
"""

import sys
import uuid

from confluent_kafka import Consumer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext


def follow(broker: str, registry_url: str, run_id: str) -> None:
    deserialize = AvroDeserializer(SchemaRegistryClient({"url": registry_url}))
    consumer = Consumer(
        {"bootstrap.servers": broker, "group.id": f"follow-{uuid.uuid4()}", "auto.offset.reset": "earliest"}
    )
    consumer.subscribe(["conclave.events", "conclave.results"])

    # The two topics have no order between them, so the result may come before the last event.
    ended, run = False, None
    while not ended or run is None:
        message = consumer.poll(1)
        if message is None or message.key() != run_id.encode():
            continue
        value = deserialize(message.value(), SerializationContext(message.topic(), MessageField.VALUE))
        if message.topic() == "conclave.results":
            run = value
        else:
            print(value["type"], value["agent"] or "")
            ended = ended or value["type"] == "run.finished"
    consumer.close()
    result = run["result"] or {}
    print(f"{run['status']}:", result.get("final_answer") or result.get("summary", ""))


if __name__ == "__main__":
    follow(*sys.argv[1:])
