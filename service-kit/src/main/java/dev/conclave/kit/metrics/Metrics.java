package dev.conclave.kit.metrics;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmThreadsMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The metrics of one process, which all the services in it share. */
public final class Metrics {
    public static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    /** The value of a label that does not apply. */
    public static final String NONE = "none";

    public static final String LOCAL = "local";
    public static final String SANDBOX = "sandbox";
    public static final List<String> ENVIRONMENTS = List.of(LOCAL, SANDBOX);

    /** Each client has hundreds, most of them once more for each broker, topic and partition. */
    private static final Set<String> OF_KAFKA = Set.of(
            "kafka.producer.record.send.total",
            "kafka.producer.record.retry.total",
            "kafka.producer.record.error.total",
            "kafka.producer.request.latency.avg",
            "kafka.producer.buffer.available.bytes",
            "kafka.consumer.coordinator.assigned.partitions",
            "kafka.consumer.coordinator.rebalance.total",
            "kafka.consumer.fetch.manager.records.consumed.total",
            "kafka.consumer.last.poll.seconds.ago");

    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final MeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT, registry, Clock.SYSTEM);

    public Metrics() {
        meters.config()
                .meterFilter(MeterFilter.deny(
                        meter -> meter.getName().startsWith("kafka.") && !OF_KAFKA.contains(meter.getName())))
                .meterFilter(new MeterFilter() {
                    // An observation has no description, and Prometheus's checker asks for one.
                    @Override
                    public Meter.Id map(Meter.Id id) {
                        return id.getName().equals("http.server.requests")
                                ? new Meter.Id(
                                        id.getName(),
                                        Tags.of(id.getTags()),
                                        id.getBaseUnit(),
                                        "The requests that were answered.",
                                        id.getType())
                                : id;
                    }
                });
    }

    /** Where libraries report. It shares the scrape with Conclave's own metrics. */
    public MeterRegistry meters() {
        return meters;
    }

    /** A value for a label from text that may be anything: {@code other} unless it is among the known ones. */
    public static String bounded(@Nullable String value, Collection<String> known) {
        if (value == null) {
            return NONE;
        }
        return known.contains(value) ? value : "other";
    }

    public Counter counter(String name, String help, String... labels) {
        return Counter.builder()
                .name(name)
                .help(help)
                .labelNames(labels)
                .withoutExemplars()
                .register(registry);
    }

    public Histogram histogram(String name, String help, double[] upperBounds, String... labels) {
        return Histogram.builder()
                .name(name)
                .help(help)
                .labelNames(labels)
                .classicOnly()
                .classicUpperBounds(upperBounds)
                .withoutExemplars()
                .register(registry);
    }

    /** Asks the source at each scrape. When it throws, its gauges are missing, which is truer than a stale value. */
    public void gauges(Consumer<Readings> source) {
        registry.register(Readings.collector(source));
    }

    /** Adds the memory, threads, collections and processor time of this JVM. */
    public void watchJvm() {
        JvmMemoryMetrics.builder().register(registry);
        JvmThreadsMetrics.builder().register(registry);
        JvmGarbageCollectorMetrics.builder().register(registry);
        ProcessMetrics.builder().register(registry);
    }

    /** All of them as they are now, in Prometheus's text format. */
    public byte[] scrape() {
        var text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(text, registry.scrape());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toByteArray();
    }
}
