package dev.conclave.cli.audit;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.client.AuditClient;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import picocli.CommandLine.Command;

/** The {@code audit} command. It is public because only the whole program has the code that verifies a bundle. */
@Command(
        name = "audit",
        description = "Query, export and verify the audit trail.",
        subcommands = {
            AuditQueries.Rows.class,
            AuditQueries.Domains.class,
            AuditQueries.Costs.class,
            AuditExport.class,
            AuditEvidence.Verify.class,
            AuditEvidence.Key.class
        },
        footerHeading = "%nExamples:%n",
        footer = {"  conclave audit query --run nightly-42 --tool shell", "  conclave audit verify"})
public final class AuditCommand {
    /** Verifies a bundle offline. */
    public interface BundleCheck {
        /** The verdict, in the form of {@code GET /audit/verify}. */
        JsonObject verify(Path bundle, Path publicKey) throws IOException;
    }

    final BundleCheck bundles;

    public AuditCommand(BundleCheck bundles) {
        this.bundles = bundles;
    }

    /** Makes one request of the command's server. The admin token never leaves this machine. */
    static <T> T ask(Locations locations, Function<AuditClient, T> request) {
        var connection = new ServerConnection(locations);
        return connection.first(client -> {
            boolean onThisMachine = connection.named().isEmpty() || ConclaveClient.isLoopback(client.server());
            Optional<String> token = locations
                    .process()
                    .variable("CONCLAVE_TOKEN")
                    .map(String::strip)
                    .or(() -> onThisMachine ? locations.localServer().adminToken() : Optional.empty());
            return request.apply(new AuditClient(client.server(), token.orElse(null)));
        });
    }
}
