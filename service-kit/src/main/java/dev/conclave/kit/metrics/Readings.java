package dev.conclave.kit.metrics;

import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The gauges of one scrape. They are made anew each time, so no series outlives what it describes. */
public final class Readings {
    private static final Logger LOG = LoggerFactory.getLogger(Readings.class);

    private final List<Gauge> gauges = new ArrayList<>();

    private Readings() {}

    static MultiCollector collector(Consumer<Readings> source) {
        return () -> {
            var readings = new Readings();
            try {
                source.accept(readings);
                return new MetricSnapshots(readings.gauges.stream()
                        .<MetricSnapshot>map(Gauge::collect)
                        .toList());
            } catch (RuntimeException e) {
                LOG.atDebug().addKeyValue("cause", e.toString()).log("Some metrics could not be read");
                return MetricSnapshots.of();
            }
        };
    }

    public Gauge gauge(String name, String help, String... labels) {
        Gauge gauge = Gauge.builder()
                .name(name)
                .help(help)
                .labelNames(labels)
                .withoutExemplars()
                .build();
        gauges.add(gauge);
        return gauge;
    }
}
