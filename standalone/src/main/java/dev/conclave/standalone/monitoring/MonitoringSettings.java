package dev.conclave.standalone.monitoring;

import java.net.InetSocketAddress;
import java.util.Optional;

/**
 * The section {@code monitoring} of the configuration.
 *
 * @param token what a scrape must show, if anything
 */
public record MonitoringSettings(InetSocketAddress address, Optional<String> token) {
    @Override
    public String toString() {
        return "Monitoring at " + address;
    }
}
