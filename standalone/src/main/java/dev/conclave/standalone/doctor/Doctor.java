package dev.conclave.standalone.doctor;

import dev.conclave.cli.server.LocalServer;
import dev.conclave.cli.server.ServerException;
import dev.conclave.cli.server.ServerRecord;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.ConclaveException;
import dev.conclave.client.ServerStatus;
import dev.conclave.gateway.GatewayApplication;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.sandbox.SandboxManagerApplication;
import dev.conclave.standalone.server.ServerPlan;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Runs every check at once, for the services that this machine is to run. */
public final class Doctor {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final String SERVER = "server";

    private final Path home;
    private final Map<String, String> environment;
    private final LocalServer local;
    private final List<CheckResult> findings = new ArrayList<>();

    public Doctor(Path home, Map<String, String> environment, LocalServer local) {
        this.home = home;
        this.environment = environment;
        this.local = local;
    }

    /** All that there is to say of a system other than Linux. */
    public static Optional<CheckResult> refusalOf(String system) {
        return system.equals("Linux")
                ? Optional.empty()
                : Optional.of(
                        CheckResult.failed(
                                "system",
                                "Conclave's sandboxes need Linux, and this is " + system
                                        + ". Start it with 'docker compose up' in a checkout: see docs/operations/compose.md."));
    }

    /** For the named services, else for those of the running server, else for all. */
    public List<CheckResult> examine(Path configFile, List<String> services) throws InterruptedException {
        findings.addAll(HostChecks.java(environment));
        findings.add(HostChecks.home(home));
        Optional<ServerStatus> status = askServer();
        try {
            ServerPlan plan =
                    ServerPlan.check(configFile, environment, services.isEmpty() ? servicesOfServer() : services);
            findings.add(CheckResult.ok(
                    "configuration",
                    configFile + (Files.exists(configFile) ? "" : " does not exist; the defaults apply")));
            runAll(checksOf(plan, status));
        } catch (InvalidDocumentException e) {
            e.problems().forEach(problem -> findings.add(CheckResult.failed("configuration", problem.toString())));
            findings.add(CheckResult.warning("the rest", "Not checked. Mend the configuration, and run this again."));
        }
        return List.copyOf(findings);
    }

    /** Those that its command line names. */
    private List<String> servicesOfServer() {
        try {
            Optional<ServerRecord> server = local.find();
            if (server.isEmpty()) {
                return List.of();
            }
            byte[] line = Files.readAllBytes(Path.of("/proc/" + server.get().pid() + "/cmdline"));
            return Stream.of(new String(line, StandardCharsets.UTF_8).split("\0"))
                    .dropWhile(word -> !word.equals("serve"))
                    .filter(ServerPlan::isService)
                    .toList();
        } catch (IOException | ServerException justGone) {
            return List.of();
        }
    }

    private Optional<ServerStatus> askServer() {
        if (!environment.getOrDefault("CONCLAVE_URL", "").isEmpty()) {
            findings.add(CheckResult.warning(
                    SERVER,
                    "CONCLAVE_URL is set, so other commands do not use the server that is checked here. Ask theirs with"
                            + " 'conclave status'."));
        }
        try {
            ServerRecord server = local.find().orElse(null);
            if (server == null) {
                findings.add(
                        local.isHomeTaken()
                                ? CheckResult.warning(
                                        SERVER, "It is starting or stopping. If that lasts, see " + local.log())
                                : CheckResult.ok(SERVER, "not running; a command starts one when it needs it"));
            } else if (server.servesApi()) {
                local.warnIfOutdated(server);
                ServerStatus status =
                        new ConclaveClient(server.url(), local.adminToken().orElse(null), PATIENCE).status();
                findings.add(
                        status.healthy()
                                ? CheckResult.ok(SERVER, server.url() + " (pid " + server.pid() + ")")
                                : CheckResult.failed(
                                        SERVER, String.join(" ", status.problems()) + " See " + local.log()));
                return Optional.of(status);
            } else {
                findings.add(CheckResult.ok(SERVER, "without the API (pid " + server.pid() + ")"));
            }
        } catch (ConclaveException | ServerException e) {
            findings.add(
                    CheckResult.failed(SERVER, e.getMessage() + " See " + local.log() + ", or run 'conclave stop'."));
        }
        return Optional.empty();
    }

    private Map<String, Callable<List<CheckResult>>> checksOf(ServerPlan plan, Optional<ServerStatus> status) {
        boolean running = status.isPresent() || local.isHomeTaken();
        var checks = new LinkedHashMap<String, Callable<List<CheckResult>>>();
        checks.put("ports", () -> ListenerChecks.ports(plan, running));
        checks.put("sockets", () -> ListenerChecks.sockets(plan, home, running));
        checks.put("broker", () -> StoreChecks.broker(plan));
        checks.put("database", () -> StoreChecks.database(plan));
        checks.put("blobs", () -> StoreChecks.blobs(plan, home));
        checks.put("retention", () -> StoreChecks.retention(plan, home));
        if (plan.runs(SandboxManagerApplication.SERVICE)) {
            checks.put("backends", () -> new SandboxChecks(plan.configuration(), environment).run(home, status));
        }
        if (plan.runs(GatewayApplication.SERVICE)) {
            checks.put(
                    "providers", () -> ProviderChecks.run(GatewayApplication.SERVICE.settings(plan.configuration())));
        }
        return checks;
    }

    private void runAll(Map<String, Callable<List<CheckResult>>> checks) throws InterruptedException {
        var started = new LinkedHashMap<String, Future<List<CheckResult>>>();
        checks.forEach((name, check) -> {
            var task = new FutureTask<>(check);
            Thread.ofPlatform().daemon().start(task);
            started.put(name, task);
        });
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (var check : started.entrySet()) {
            try {
                findings.addAll(check.getValue().get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS));
            } catch (ExecutionException e) {
                findings.add(CheckResult.failed(check.getKey(), "Could not be checked: " + e.getCause()));
            } catch (TimeoutException e) {
                findings.add(CheckResult.failed(
                        check.getKey(),
                        "No answer in " + PATIENCE.toSeconds() + " s. Check the network, or restart what hangs."));
            }
        }
    }
}
