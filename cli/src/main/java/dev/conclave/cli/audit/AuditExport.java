package dev.conclave.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        description = "Write out every matching event, or one run as a bundle that can be verified offline.",
        abbreviateSynopsis = true,
        footerHeading = "%nExamples:%n",
        footer = {
            "  conclave audit export --since 7d --format csv --output week.csv",
            "  conclave audit export --run nightly-42 --bundle"
        })
final class AuditExport implements Callable<Integer> {
    @Mixin
    final Locations locations = new Locations();

    @Mixin
    final AuditFilters filters = new AuditFilters();

    @Option(names = "--format", paramLabel = "FORMAT", description = "ndjson (default) or csv.")
    @Nullable
    String format;

    @Option(names = "--bundle", description = "Pack the run with its blobs and checkpoints.")
    boolean bundle;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Default: standard output, or RUN.audit.zip for a bundle.")
    @Nullable
    Path output;

    @Override
    public Integer call() throws IOException {
        ProcessEnvironment process = locations.process();
        Map<String, String> parameters = filters.parameters(process.clock().instant());
        if (format != null && (bundle || !List.of("ndjson", "csv").contains(format))) {
            throw new CommandFailure(CommandFailure.INVALID, "--format is ndjson or csv, and not for a bundle.");
        }
        if (bundle && !parameters.keySet().equals(Set.of("run_id"))) {
            throw new CommandFailure(
                    CommandFailure.INVALID, "A bundle is one whole run: give --run RUN and no other filter.");
        }
        parameters.put("format", bundle ? "bundle" : Objects.requireNonNullElse(format, "ndjson"));
        if (output != null && !canBeFile(output.toAbsolutePath())) {
            throw new CommandFailure(
                    CommandFailure.INVALID, "--output: " + output + " must be a plain file in a folder that exists.");
        }
        try (InputStream body = AuditCommand.ask(locations, audit -> audit.export(parameters))) {
            if (output == null && !bundle) {
                print(body, process);
            } else {
                Path file = output == null ? Path.of(filters.run + ".audit.zip") : output;
                save(body, file.toAbsolutePath());
                process.note("Wrote " + file + ".");
            }
        } catch (IOException e) {
            throw new CommandFailure(CommandFailure.FAILED, "The export is not whole (" + e + "). Run it again.");
        }
        return 0;
    }

    private static boolean canBeFile(Path file) {
        return Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
                || (Files.notExists(file, LinkOption.NOFOLLOW_LINKS)
                        && Files.isDirectory(requireNonNull(file.getParent())));
    }

    /** A pipe gets the very text that was hashed. Only a terminal is shielded from what agents wrote. */
    private static void print(InputStream body, ProcessEnvironment process) throws IOException {
        var reader = new InputStreamReader(body, UTF_8);
        char[] buffer = new char[64 * 1024];
        for (int count = reader.read(buffer); count >= 0; count = reader.read(buffer)) {
            var text = new String(buffer, 0, count);
            process.out().write(process.outIsTerminal() ? SafeText.block(text) : text);
            if (process.out().checkError()) {
                throw new IOException("standard output is closed or full");
            }
        }
    }

    /** The file appears only once it is whole. */
    private static void save(InputStream body, Path file) throws IOException {
        Path partial = Files.createTempFile(requireNonNull(file.getParent()), ".conclave-", ".partial");
        try {
            try (OutputStream out = Files.newOutputStream(partial)) {
                body.transferTo(out);
            }
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
