// Waits for a run's result. Usage: java -cp 'standalone/target/product/lib/*' Follow.java BROKER RUN_ID
import dev.conclave.schemas.AvroSerde;
import dev.conclave.schemas.RunResult;
import dev.conclave.schemas.Topics;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

void main(String[] arguments) {
    Map<String, Object> settings = Map.of(
            "bootstrap.servers", arguments[0],
            "group.id", "follow-" + UUID.randomUUID(),
            "auto.offset.reset", "earliest");
    try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer())) {
        consumer.subscribe(List.of("conclave.results"));
        while (true) {
            for (var record : consumer.poll(Duration.ofSeconds(1))) {
                if (arguments[1].equals(record.key())) {
                    byte[] fingerprint = record.headers().lastHeader(Topics.FINGERPRINT_HEADER).value();
                    RunResult run = AvroSerde.of(Topics.RESULTS)
                            .decode(record.value(), new String(fingerprint, StandardCharsets.UTF_8));
                    IO.println(run.getStatus() + ": " + (run.getResult() == null ? "" : run.getResult().getFinalAnswer()));
                    return;
                }
            }
        }
    }
}
