package dev.conclave.kit.config;

import dev.conclave.kit.document.Value;
import java.time.Duration;

/** The {@code limits} section. A refusal or a cut names the key that caused it. */
public record Limits(
        int requestBytes,
        int requestDepth,
        int requestAgents,
        int outputLineBytes,
        long outputBytes,
        long artifactBytes,
        long repositoryBytes,
        long workspaceBytes,
        int gatewayRequestsPerSecond,
        int gatewayRequestBurst,
        int gatewayConnections,
        Duration gatewayWait) {
    private static final int MIB = 1 << 20;

    public static Limits read(Value limits) {
        return new Limits(
                limits.get("request_bytes").integer(1, 64 * MIB).orElse(512 * 1024),
                limits.get("request_depth").integer(4, 256).orElse(64),
                limits.get("request_agents").integer(1, 400).orElse(200),
                limits.get("output_line_bytes").integer(1024, 256 * MIB).orElse(32 * MIB),
                limits.get("output_bytes").whole(1024, 1L << 40).orElse(256L * MIB),
                limits.get("artifact_bytes").whole(0, 1L << 40).orElse(256L * MIB),
                limits.get("repository_bytes").whole(1, 1L << 40).orElse(1024L * MIB),
                limits.get("workspace_bytes").whole(MIB, 1L << 50).orElse(16 * 1024L * MIB),
                limits.get("gateway_requests_per_second").integer(1, 1_000_000).orElse(200),
                limits.get("gateway_request_burst").integer(1, 1_000_000).orElse(2000),
                limits.get("gateway_connections").integer(1, 65_536).orElse(256),
                Duration.ofSeconds(
                        limits.get("gateway_wait_seconds").integer(1, 3600).orElse(60)));
    }
}
