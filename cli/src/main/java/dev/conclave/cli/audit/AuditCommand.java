package dev.conclave.cli.audit;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.SingleRequest;
import dev.conclave.client.AuditClient;
import dev.conclave.client.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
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
            AuditEvidence.Key.class,
            AuditEvidence.RotateKey.class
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

    static <T> T ask(Locations locations, Function<AuditClient, T> request) {
        return SingleRequest.send(locations, AuditClient::new, request);
    }
}
