package dev.conclave.standalone.monitoring;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.loop.BackgroundLoop;
import dev.conclave.kit.metrics.Metrics;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.kit.service.Service;
import io.micrometer.common.KeyValue;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.web.filter.ServerHttpObservationFilter;

/** What each service of a server gets, so that its health and its libraries' metrics can be read. */
@Configuration(proxyBeanMethods = false)
public class MonitoringBeans {
    @Bean
    InitializingBean poolMetrics(ObjectProvider<Database> databases, Metrics metrics) {
        return () -> databases.forEach(database -> database.reportTo(metrics.meters()));
    }

    @Bean
    InitializingBean loopMetrics(Service<?> service, List<BackgroundLoop> loops, Metrics metrics) {
        return () -> loops.forEach(loop -> {
            Tags tags = Tags.of("service", service.name(), "loop", loop.name());
            Gauge.builder("conclave.loop.alive", () -> loop.isAlive() ? 1 : 0)
                    .description("1 while the thread of a background loop lives.")
                    .tags(tags)
                    .register(metrics.meters());
            Gauge.builder("conclave.loop.failing", () -> loop.isFailing() ? 1 : 0)
                    .description("1 if the last pass of a background loop failed.")
                    .tags(tags)
                    .register(metrics.meters());
        });
    }

    /** It comes before the other filters, so that what they refuse is counted too. */
    @Bean
    FilterRegistrationBean<ServerHttpObservationFilter> httpMetrics(Service<?> service, Metrics metrics) {
        ObservationRegistry observations = ObservationRegistry.create();
        observations
                .observationConfig()
                .observationFilter(request -> request.addLowCardinalityKeyValue(KeyValue.of("service", service.name())))
                .observationHandler(new DefaultMeterObservationHandler(
                        metrics.meters(), DefaultMeterObservationHandler.IgnoredMeters.LONG_TASK_TIMER));
        var filter = new FilterRegistrationBean<>(new ServerHttpObservationFilter(observations));
        filter.setOrder(Ordered.HIGHEST_PRECEDENCE);
        return filter;
    }

    @Bean
    ServiceHealth serviceHealth(
            Service<?> service,
            List<BackgroundLoop> loops,
            HeartbeatSender heartbeats,
            ObjectProvider<Database> databases) {
        return new ServiceHealth(
                service.name(), loops, heartbeats, databases.stream().toList());
    }
}
