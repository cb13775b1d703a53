package dev.conclave.sandbox.docker;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.exception.DockerException;
import com.github.dockerjava.core.DefaultDockerClientConfig;
import com.github.dockerjava.core.DockerClientImpl;
import com.github.dockerjava.zerodep.ZerodepDockerHttpClient;
import dev.conclave.kit.text.Json;
import dev.conclave.sandbox.backend.SandboxException;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/** The connection to the container engine that an environment names. */
final class Engine implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

    private final Map<String, String> environment;
    private final EngineLocator locator;
    private @Nullable DockerClient client;
    private volatile @Nullable String connectedTo;

    Engine(Map<String, String> environment) {
        this.environment = environment;
        locator = new EngineLocator(environment);
    }

    /** Looked for again until one has been found, since an engine may be started after the server. */
    String address() {
        return Objects.requireNonNullElseGet(connectedTo, locator::address);
    }

    /** Made at its first use, so that a machine with no engine does not pay for loading it. */
    synchronized DockerClient client() {
        if (client == null) {
            String address = locator.address();
            if (EngineLocator.socketOf(address).filter(Files::notExists).isPresent()) {
                throw new SandboxException("there is no such socket");
            }
            client = connect(address);
            connectedTo = address;
        }
        return client;
    }

    /** What to tell a user when a call could not reach the engine. */
    String unreachable(Throwable failure) {
        String reason = reason(failure);
        String fix = reason.toLowerCase(Locale.ROOT).contains("permission denied")
                ? "Give the server's user access to that socket, usually through the group docker."
                : "Start one, or set DOCKER_HOST.";
        return "No container engine answers at " + address() + " (" + reason + "). " + fix;
    }

    /** The engine's own words, out of the JSON that it wraps them in. */
    static String reason(Throwable failure) {
        String reason = SandboxException.reason(failure);
        int json = reason.indexOf('{');
        if (failure instanceof DockerException && json >= 0) {
            try {
                return Json.MAPPER
                        .readTree(reason.substring(json))
                        .path("message")
                        .asString(reason);
            } catch (JacksonException e) {
                return reason;
            }
        }
        return reason;
    }

    @Override
    public synchronized void close() {
        if (client != null) {
            try {
                client.close();
            } catch (IOException e) {
                LOG.debug("Could not close the connections to the engine", e);
            }
        }
    }

    /**
     * No API version is named, so each engine answers in its own. Each live container keeps one connection open and
     * silent, so there is no limit on their number.
     */
    private DockerClient connect(String address) {
        String clientFolder = locator.clientFolder().orElse(null);
        var config = new DefaultDockerClientConfig.Builder()
                .withDockerHost(address)
                .withDockerTlsVerify(
                        !environment.getOrDefault("DOCKER_TLS_VERIFY", "").isEmpty())
                .withDockerCertPath(environment.getOrDefault("DOCKER_CERT_PATH", clientFolder))
                .withDockerConfig(clientFolder)
                .build();
        return DockerClientImpl.getInstance(
                config,
                new BoundedCalls(
                        new ZerodepDockerHttpClient.Builder()
                                .dockerHost(config.getDockerHost())
                                .sslConfig(config.getSSLConfig())
                                .maxConnections(Integer.MAX_VALUE)
                                .connectionTimeout(Duration.ofSeconds(5))
                                .build(),
                        BoundedCalls.USUAL_PATIENCE));
    }
}
