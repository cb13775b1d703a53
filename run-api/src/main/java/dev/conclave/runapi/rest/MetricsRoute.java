package dev.conclave.runapi.rest;

import dev.conclave.kit.metrics.Metrics;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The metrics of every service in this process. */
@RestController
public final class MetricsRoute {
    private final Metrics metrics;

    MetricsRoute(Metrics metrics) {
        this.metrics = metrics;
    }

    @GetMapping("/metrics")
    ResponseEntity<byte[]> get() {
        return ResponseEntity.ok()
                .header(HttpHeaders.CONTENT_TYPE, Metrics.CONTENT_TYPE)
                .body(metrics.scrape());
    }
}
