package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestCertificate;
import dev.conclave.testing.models.Reply;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A node with a manager and a bridge alone, whose sandboxes use a gateway elsewhere. */
@Tag("slow")
class RelayedNodeTest {
    @Test
    void shouldRunAnAgentThatCallsAModelWithNoConnectionToPostgres() throws Exception {
        try (var deployment = new Deployment()) {
            TestCertificate certificate = TestCertificate.selfSigned(deployment.folder, "localhost");
            String tls = certificate.section("localhost");
            String blobs = "blobs: {folder: %s}\n".formatted(deployment.folder.resolve("blobs"));
            deployment.add("centre", "centre", blobs + tls, "run-api", "gateway", "audit-service", "synthesis-service");
            Member node = deployment.add(
                    "node",
                    "node",
                    blobs
                            + "gateway_relay: {host: localhost, port: %s, ca_file: %s}\n"
                                    .formatted(
                                            tls.replaceFirst("(?s).*gateway_port: (\\d+).*", "$1"),
                                            certificate.certificate()),
                    "sandbox-manager",
                    "worker-bridge");
            deployment.links.get(node).postgres().cut();
            deployment.provider.script(_ -> Reply.text("relayed"));
            deployment.start();
            Waiting.patiently()
                    .until(() -> deployment.api().send("GET", "/health", "").statusCode() == 200);

            assertThat(deployment.api().answer("{task: Say it, profile: bubblewrap, agents: [{model: claude-x}]}"))
                    .isEqualTo("relayed");
        }
    }
}
