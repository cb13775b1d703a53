package dev.conclave.cli.audit;

import static java.util.Objects.requireNonNull;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.display.AuditReport;
import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.AuditClient;
import dev.conclave.client.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** The commands that show whether the audit trail is whole. */
final class AuditEvidence {
    private AuditEvidence() {}

    @Command(
            name = "verify",
            description = "Check the server's trail, or a bundle with no server. Exits with 1 if it is not whole.",
            footerHeading = "%nExamples:%n",
            footer = {"  conclave audit verify", "  conclave audit verify nightly-42.audit.zip --key audit.pub"})
    static final class Verify implements Callable<Integer> {
        @ParentCommand
        @Nullable
        AuditCommand parent;

        @Mixin
        final Locations locations = new Locations();

        @Parameters(arity = "0..1", paramLabel = "FILE", description = "A bundle.")
        @Nullable
        Path bundle;

        @Option(names = "--key", paramLabel = "KEY", description = "The file with what 'audit key' printed.")
        @Nullable
        Path key;

        @Option(
                names = {"--run", "--run-id"},
                paramLabel = "RUN",
                description = "Check only this run on the server.")
        @Nullable
        String run;

        @Option(names = "--json", description = "Print the verdict as JSON.")
        boolean json;

        @Override
        public Integer call() {
            JsonObject verdict =
                    bundle == null && key == null ? AuditCommand.ask(locations, audit -> audit.verify(run)) : offline();
            ProcessEnvironment process = locations.process();
            if (json) {
                process.printJson(verdict);
            } else {
                process.print(AuditReport.verdict(verdict, process.outStyle()));
            }
            return verdict.flag("ok").orElse(false) ? 0 : CommandFailure.FAILED;
        }

        private JsonObject offline() {
            if (bundle == null || key == null || run != null) {
                throw new CommandFailure(
                        CommandFailure.INVALID,
                        "Verify a bundle with FILE --key KEY, where KEY holds what 'conclave audit key' printed."
                                + " Verify a run on the server with --run RUN alone.");
            }
            for (Path file : List.of(bundle, key)) {
                if (Files.notExists(file) || Files.isDirectory(file)) {
                    throw new CommandFailure(CommandFailure.INVALID, file + ": no such file.");
                }
            }
            try {
                return requireNonNull(parent).bundles.verify(bundle, key);
            } catch (IOException e) {
                throw new CommandFailure(CommandFailure.FAILED, FailureHandler.messageOf(e));
            }
        }
    }

    @Command(
            name = "key",
            description = "Print the public key that verifies this server's bundles, and after it the retired ones.",
            footerHeading = "%nExample:%n",
            footer = "  conclave audit key > audit.pub")
    static final class Key implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Override
        public void run() {
            print(AuditCommand.ask(locations, AuditClient::key), locations.process());
        }
    }

    @Command(
            name = "rotate-key",
            description =
                    "Start a new signing key, and print the public keys. The old ones go on verifying what they signed.",
            footerHeading = "%nExample:%n",
            footer = "  conclave audit rotate-key > audit.pub")
    static final class RotateKey implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Override
        public void run() {
            print(AuditCommand.ask(locations, AuditClient::rotateKey), locations.process());
            locations.process().note("Back up the key file again, and copy it to every other audit service.");
        }
    }

    private static void print(JsonObject key, ProcessEnvironment process) {
        process.print(Stream.concat(Stream.of(key), key.objects("retired").stream())
                .flatMap(
                        one -> SafeText.block(one.text("public_key").orElse("")).lines())
                .toList());
        process.note("Fingerprint: " + key.text("fingerprint").orElse(""));
    }
}
