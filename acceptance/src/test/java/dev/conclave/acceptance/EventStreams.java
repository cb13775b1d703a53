package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Clients of a run's event stream. */
final class EventStreams {
    private EventStreams() {}

    /** The id of every event up to the run's end. A stream that ends before that is resumed. */
    static CompletableFuture<List<String>> follow(Api api, String runId) {
        return CompletableFuture.supplyAsync(
                () -> {
                    var ids = new ArrayList<String>();
                    Chaos.eventually().until(() -> resume(api, runId, ids));
                    return ids;
                },
                Thread.ofVirtual()::start);
    }

    /** A client that reads the status of the reply, and then nothing more. */
    static Socket stall(Api api, String runId) throws IOException {
        var socket = new Socket();
        socket.setReceiveBufferSize(4096);
        socket.connect(new InetSocketAddress(api.base().getHost(), api.base().getPort()));
        String request = "GET /api/v1/runs/%s/events HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n\r\n"
                .formatted(runId, api.base().getAuthority(), api.token());
        socket.getOutputStream().write(request.getBytes(US_ASCII));
        assertThat(socket.getInputStream().readNBytes(12)).asString(US_ASCII).isEqualTo("HTTP/1.1 200");
        return socket;
    }

    private static boolean resume(Api api, String runId, List<String> ids) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(api.base().resolve("/api/v1/runs/" + runId + "/events"))
                .header("Authorization", "Bearer " + api.token())
                .header("Last-Event-ID", Integer.toString(ids.size()))
                .build();
        try (HttpClient http = HttpClient.newBuilder()
                        .proxy(HttpClient.Builder.NO_PROXY)
                        .build();
                Stream<String> lines =
                        http.send(request, HttpResponse.BodyHandlers.ofLines()).body()) {
            return lines.filter(line -> line.startsWith("data: ")).anyMatch(line -> {
                JsonNode event = Json.MAPPER.readTree(line.substring("data: ".length()));
                ids.add(event.path("id").asString());
                return event.path("type").asString().equals("run.finished");
            });
        }
    }
}
