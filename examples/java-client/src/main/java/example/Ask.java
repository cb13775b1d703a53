package example;

import dev.conclave.client.ConclaveClient;
import dev.conclave.client.Run;
import dev.conclave.schemas.AvroSerde;
import dev.conclave.schemas.RunRequest;
import dev.conclave.schemas.Topics;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs a run file on the server at CONCLAVE_URL, and prints the answer. */
public final class Ask {
    public static void main(String[] arguments) throws IOException {
        Path runFile = Path.of(arguments[0]);

        var conclave = new ConclaveClient(URI.create(System.getenv("CONCLAVE_URL")), System.getenv("CONCLAVE_TOKEN"));
        Run run = conclave.awaitEnd(conclave.submit(Files.readAllBytes(runFile)).id());
        IO.println(run.status() + ": " + (run.succeeded() ? run.result().finalAnswer() : "no answer"));

        // To ask over Kafka instead, send these bytes with a producer of your own.
        RunRequest request =
                RunRequest.newBuilder().setRunFile(Files.readString(runFile)).build();
        byte[] value = AvroSerde.of(Topics.RUN_REQUESTS).encode(request);
        IO.println("As a record on conclave.run-requests, the request has " + value.length + " bytes.");
    }
}
