# Descriptions adds each channel's address and each Avro payload.
asyncapi: "3.0.0"
info:
  title: Conclave's public topics
  version: "1"
  description: >-
    Avro values are in the Confluent wire format, under the subject TOPIC-value. Schemas grow only by fields with a
    default, and kinds and statuses are strings, so pass over what you do not know. Delivery is at least once.
channels:
  run-requests:
    description: Runs to start. A request with a known id and equal content starts nothing.
    messages:
      RunRequest:
        contentType: application/octet-stream
        bindings:
          kafka:
            key: {type: string, description: "The run's id, if neither the request nor its file has one."}
            schemaIdLocation: payload
      RunFile:
        contentType: application/json
        summary: The bare run file, for a producer without Avro.
        payload: {type: object, required: [task, agents]}
  events:
    description: All that happens, in order within each run. An event that is delivered again has the same id.
    messages:
      Event:
        contentType: application/octet-stream
        headers:
          type: object
          properties:
            type: {type: string, description: The event's type.}
            schema-fingerprint: {type: string, description: The CRC-64-AVRO of the writer's schema in hexadecimal.}
        bindings:
          kafka:
            key: {type: string, description: "The run's id, or _system."}
            schemaIdLocation: payload
  results:
    description: Each run once it has ended, refused requests included.
    messages:
      RunResult:
        contentType: application/octet-stream
        bindings:
          kafka:
            key: {type: string, description: The run's id.}
            schemaIdLocation: payload
  dead-letters:
    description: Records that a service could not use, with their original key and value.
    messages:
      DeadLetter:
        contentType: application/octet-stream
        headers:
          type: object
          required: [origin-topic, origin-partition, origin-offset, consumer-group, reason]
          properties:
            origin-topic: {type: string}
            origin-partition: {type: string}
            origin-offset: {type: string}
            consumer-group: {type: string, description: The group that set it aside.}
            reason: {type: string}
        payload: {type: string, format: binary}
operations:
  takeRequest: {action: receive, channel: {$ref: "#/channels/run-requests"}}
  publishEvent: {action: send, channel: {$ref: "#/channels/events"}}
  publishResult: {action: send, channel: {$ref: "#/channels/results"}}
  setAside: {action: send, channel: {$ref: "#/channels/dead-letters"}}
