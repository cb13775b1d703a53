package dev.conclave.kit.service;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.metrics.Metrics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.MapPropertySource;

/**
 * One of Conclave's services: a Spring Boot application, and the part of the configuration that is its own.
 *
 * @param name the name of its folder
 * @param application its Spring configuration, which can inject the settings, the {@link Platform}, the {@link Metrics}
 *     and all that {@link KitBeans} makes
 * @param sections the top-level keys of the configuration that only this service reads
 * @param reader makes its settings from the root of the configuration
 * @param springProperties its Spring properties; it serves HTTP if they have {@code server.port}
 */
public record Service<S>(
        String name,
        Class<?> application,
        Set<String> sections,
        BiFunction<Configuration, Value, S> reader,
        BiFunction<Platform, S, Map<String, Object>> springProperties) {

    static {
        // The process sets logging up once, for all the services in it.
        System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
    }

    /**
     * Its settings.
     *
     * @throws dev.conclave.kit.document.InvalidDocumentException with every fault in its sections
     */
    public S settings(Configuration configuration) {
        return configuration.read(sections, root -> reader.apply(configuration, root));
    }

    /** Returns once it serves. Closing the context stops it. */
    public ConfigurableApplicationContext start(Platform platform) {
        return start(platform, new Metrics());
    }

    /** The same, with the metrics and the further Spring configurations that all services of the process have. */
    public ConfigurableApplicationContext start(Platform platform, Metrics metrics, Class<?>... shared) {
        S settings = settings(platform.configuration());
        var properties = new HashMap<>(springProperties.apply(platform, settings));
        properties.put("spring.application.name", name);
        properties.put("spring.config.location", "");
        // With no other source, neither the environment nor a file in the working directory can configure Spring.
        var environment = new AbstractEnvironment() {};
        environment.getPropertySources().addFirst(new MapPropertySource(name, properties));

        var spring = new SpringApplication(KitBeans.class, application);
        spring.addPrimarySources(List.of(shared));
        spring.setEnvironment(environment);
        spring.setWebApplicationType(
                properties.containsKey("server.port") ? WebApplicationType.SERVLET : WebApplicationType.NONE);
        spring.setBannerMode(Banner.Mode.OFF);
        spring.setLogStartupInfo(false);
        spring.setRegisterShutdownHook(false);
        spring.addInitializers((GenericApplicationContext context) -> {
            context.getBeanFactory().registerSingleton("service", this);
            context.getBeanFactory().registerSingleton("platform", platform);
            context.getBeanFactory().registerSingleton("metrics", metrics);
            context.getBeanFactory().registerSingleton("settings", settings);
        });
        return spring.run();
    }
}
