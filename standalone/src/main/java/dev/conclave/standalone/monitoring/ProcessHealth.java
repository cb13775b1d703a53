package dev.conclave.standalone.monitoring;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;

/** The liveness and the readiness of this process, each with one component for each service. */
public final class ProcessHealth {
    /** Written as JSON, it has the form of Actuator's health endpoint. */
    record Group(String status, Map<String, Component> components) {
        boolean isUp() {
            return status.equals(Status.UP.getCode());
        }

        String text() {
            return isUp()
                    ? "ok"
                    : components.values().stream()
                            .flatMap(component -> component.details().values().stream())
                            .map(String::valueOf)
                            .collect(Collectors.joining("\n"));
        }
    }

    record Component(String status, Map<String, Object> details) {}

    private volatile List<ServiceHealth> services = List.of();

    /** The services that have all started. There are none while the server starts or stops. */
    public void serving(List<ServiceHealth> started) {
        services = started;
    }

    Group liveness() {
        return group(each(services, ServiceHealth::liveness));
    }

    Group readiness() {
        List<ServiceHealth> started = services;
        return group(
                started.isEmpty()
                        ? Map.of("server", ServiceHealth.of(List.of("The server is starting or stopping.")))
                        : each(started, ServiceHealth::readiness));
    }

    private static Map<String, Health> each(List<ServiceHealth> services, Function<ServiceHealth, Health> probe) {
        return services.stream().collect(Collectors.toMap(ServiceHealth::service, probe));
    }

    private static Group group(Map<String, Health> parts) {
        var components = new TreeMap<String, Component>();
        parts.forEach((name, health) ->
                components.put(name, new Component(health.getStatus().getCode(), health.getDetails())));
        boolean up = parts.values().stream().map(Health::getStatus).allMatch(Status.UP::equals);
        return new Group((up ? Status.UP : Status.DOWN).getCode(), components);
    }
}
