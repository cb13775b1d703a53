package dev.conclave.standalone;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.kit.text.Json;
import dev.conclave.standalone.doctor.CheckResult;
import dev.conclave.standalone.doctor.Doctor;
import dev.conclave.standalone.server.Logging;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

@Command(
        name = "doctor",
        description = {
            "Check Java, the backends, the image, the sockets, the providers and the ports, and give the fix for each.",
            "It starts no server, and exits with 1 if a check fails."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  conclave doctor", "  conclave doctor --json sandbox-manager worker-bridge gateway"})
final class DoctorCommand implements Callable<Integer> {
    @Mixin
    private Locations locations = new Locations();

    @Parameters(paramLabel = "SERVICE", description = "Check only what these services need, as named for serve.")
    private List<String> services = new ArrayList<>();

    @Option(names = "--json", description = "Print the findings as JSON.")
    private boolean json;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Logging.QUIET.apply();
        Optional<CheckResult> refusal = Doctor.refusalOf(System.getProperty("os.name"));
        List<CheckResult> findings = refusal.isPresent()
                ? List.of(refusal.get())
                : new Doctor(locations.home(), System.getenv(), locations.localServer())
                        .examine(locations.configFile(), services);
        boolean ok = findings.stream().noneMatch(finding -> finding.status() == CheckResult.Status.FAILED);
        if (json) {
            printJson(findings, ok);
        } else {
            print(findings);
        }
        return ok ? 0 : CommandFailure.FAILED;
    }

    private static void print(List<CheckResult> findings) {
        int width = findings.stream()
                .mapToInt(finding -> finding.check().length())
                .max()
                .orElseThrow();
        for (CheckResult finding : findings) {
            String check = SafeText.line(finding.check());
            Streams.out()
                    .printf(
                            "%-7s  %s  %s%n",
                            finding.status(),
                            check + " ".repeat(Math.max(0, width - check.length())),
                            SafeText.line(finding.detail()));
        }
    }

    private static void printJson(List<CheckResult> findings, boolean ok) {
        ObjectNode report = Json.MAPPER.createObjectNode().put("ok", ok);
        ArrayNode checks = report.putArray("checks");
        findings.forEach(finding -> checks.addObject()
                .put("check", finding.check())
                .put("status", finding.status().toString())
                .put("detail", finding.detail()));
        Streams.out().println(SafeText.json(report.toPrettyString()));
    }
}
