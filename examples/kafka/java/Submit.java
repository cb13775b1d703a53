// Publishes a run file. Usage: java -cp 'standalone/target/product/lib/*' Submit.java BROKER RUN_ID FILE
import dev.conclave.schemas.AvroSerde;
import dev.conclave.schemas.RunRequest;
import dev.conclave.schemas.Topics;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

void main(String[] arguments) throws Exception {
    String id = arguments[1];
    RunRequest request = RunRequest.newBuilder()
            .setId(id)
            .setRunFile(Files.readString(Path.of(arguments[2])))
            .build();
    AvroSerde<RunRequest> serde = AvroSerde.of(Topics.RUN_REQUESTS);
    var record = new ProducerRecord<>("conclave.run-requests", id, serde.encode(request));
    // With this header Conclave reads the value whichever registry it uses.
    record.headers().add(Topics.FINGERPRINT_HEADER, serde.version().fingerprint().getBytes(StandardCharsets.UTF_8));

    Map<String, Object> settings = Map.of("bootstrap.servers", arguments[0]);
    try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer())) {
        producer.send(record).get();
    }
}
