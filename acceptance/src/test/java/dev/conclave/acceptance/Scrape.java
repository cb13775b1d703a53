package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Stream;

/** Metrics in Prometheus's text format. */
record Scrape(String text) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    static Scrape of(URI server, String token) {
        HttpResponse<String> reply = get(server.resolve("/metrics"), token);
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return new Scrape(reply.body());
    }

    static HttpResponse<String> get(URI url, String token) {
        var request = HttpRequest.newBuilder(url).header("Authorization", "Bearer " + token);
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8))
                .join();
    }

    /** The samples of that metric that have all the labels, each written as {@code name=value}. */
    List<String> samples(String metric, String... labels) {
        return text.lines()
                .filter(line -> line.startsWith(metric + "{") || line.startsWith(metric + " "))
                .filter(line -> Stream.of(labels).allMatch(label -> line.contains(label.replace("=", "=\"") + "\"")))
                .toList();
    }

    double sum(String metric, String... labels) {
        return samples(metric, labels).stream()
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }
}
