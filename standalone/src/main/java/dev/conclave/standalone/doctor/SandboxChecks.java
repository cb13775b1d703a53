package dev.conclave.standalone.doctor;

import dev.conclave.client.ServerStatus;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.kit.sandboxes.KeyVariable;
import dev.conclave.runapi.RunApiApplication;
import dev.conclave.runapi.profiles.Profile;
import dev.conclave.sandbox.BackendFactories;
import dev.conclave.sandbox.backend.Account;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.BackendFactory;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.OffLimits;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.docker.EngineRuntime;
import dev.conclave.sandbox.docker.ImageBuild;
import dev.conclave.sandbox.docker.ImagePresence;
import dev.conclave.scheduler.plan.SandboxPlan;
import dev.conclave.schemas.BackendState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** The backends, as the running server finds them or else as one would, and the profiles' images. */
final class SandboxChecks {
    private final Configuration configuration;
    private final Map<String, String> environment;
    private final List<Profile.SandboxRules> profiles;
    private final Set<String> named;

    SandboxChecks(Configuration configuration, Map<String, String> environment) {
        this.configuration = configuration;
        this.environment = environment;
        profiles = RunApiApplication.SERVICE.settings(configuration).profiles().byName().values().stream()
                .map(Profile::sandbox)
                .toList();
        named = profiles.stream().map(Profile.SandboxRules::backend).collect(Collectors.toSet());
    }

    List<CheckResult> run(Path home, Optional<ServerStatus> status) throws IOException {
        List<ServerStatus.Backend> backends = status.isPresent() ? ofThisNode(home, status.get()) : List.of();
        if (backends.isEmpty()) {
            backends = probe(home);
        }
        Set<String> ready = backends.stream()
                .filter(ServerStatus.Backend::ready)
                .map(ServerStatus.Backend::alias)
                .collect(Collectors.toSet());
        var findings = new ArrayList<CheckResult>();
        backends.stream()
                .filter(backend -> isOfInterest(backend.alias()))
                .forEach(backend -> findings.add(judge(backend, ready)));
        if (ready.contains(BackendKind.DOCKER.alias())) {
            profiles.stream()
                    .filter(rules -> List.of(SandboxPlan.AUTO, BackendKind.DOCKER.alias())
                            .contains(rules.backend()))
                    .map(rules -> Objects.requireNonNullElse(rules.image(), ImageBuild.DEFAULT_TAG))
                    .distinct()
                    .sorted()
                    .forEach(image -> findings.add(image(image)));
            profiles.stream()
                    .flatMap(rules -> Stream.ofNullable(rules.runtime()))
                    .distinct()
                    .sorted()
                    .forEach(runtime -> findings.add(runtime(runtime)));
        }
        return findings;
    }

    private boolean isOfInterest(String alias) {
        return SandboxPlan.LOCAL_BACKENDS.contains(alias)
                || named.contains(alias)
                || configuration.asWritten().has(alias);
    }

    /** A backend that is away fails the check if a profile names it, or if {@code auto} has no other to choose. */
    private CheckResult judge(ServerStatus.Backend backend, Set<String> ready) {
        String check = "backend " + backend.alias();
        if (backend.ready()) {
            return CheckResult.ok(check, backend.detail());
        }
        boolean needed = named.contains(backend.alias())
                || (named.contains(SandboxPlan.AUTO)
                        && SandboxPlan.LOCAL_BACKENDS.contains(backend.alias())
                        && SandboxPlan.LOCAL_BACKENDS.stream().noneMatch(ready::contains));
        return new CheckResult(
                check, needed ? CheckResult.Status.FAILED : CheckResult.Status.WARNING, backend.detail());
    }

    private CheckResult runtime(String runtime) {
        try {
            return EngineRuntime.obstacleTo(runtime, environment)
                    .map(obstacle -> CheckResult.failed("runtime", obstacle))
                    .orElseGet(() -> CheckResult.ok("runtime", runtime + " is on the engine"));
        } catch (SandboxException e) {
            return CheckResult.failed("runtime", String.valueOf(e.getMessage()));
        }
    }

    private CheckResult image(String image) {
        try {
            if (ImagePresence.isOnEngine(image, environment)) {
                return CheckResult.ok("image", image + " is on the engine");
            }
            String fix = image.equals(ImageBuild.DEFAULT_TAG) ? "conclave image build" : "docker pull " + image;
            return CheckResult.warning(
                    "image", image + " is not on the engine, so the first run must get it. To do that now: " + fix);
        } catch (SandboxException e) {
            return CheckResult.failed("image", String.valueOf(e.getMessage()));
        }
    }

    private static List<ServerStatus.Backend> ofThisNode(Path home, ServerStatus status) throws IOException {
        String node = Files.readString(home.resolve("node.id")).strip();
        return status.managers().stream()
                .filter(manager -> manager.node().equals(node))
                .flatMap(manager -> manager.backends().stream())
                .toList();
    }

    /** Under a node name and in a folder of its own, so that it meets no server's sandboxes. */
    private List<ServerStatus.Backend> probe(Path home) throws IOException {
        Path folder = Files.createTempDirectory("conclave-doctor-");
        try {
            var machine = new Machine(
                    Machine.newSandboxName(),
                    environment,
                    Account.ofServer(),
                    HostChecks.workerRuntime(),
                    Files.createDirectory(folder.resolve("sockets")),
                    Files.createDirectory(folder.resolve("sandboxes")),
                    new OffLimits(List.of(home)));
            return BackendKind.all().stream()
                    .filter(kind -> kind.isolates() && isOfInterest(kind.alias()))
                    .map(kind -> probe(BackendFactories.of(kind)
                            .create(new BackendFactory.Context(
                                    machine, configuration, Clock.systemUTC(), () -> KeyVariable.usual(kind.alias())))))
                    .toList();
        } finally {
            FileSystemUtils.deleteRecursively(folder);
        }
    }

    private static ServerStatus.Backend probe(Backend backend) {
        try (backend) {
            BackendState state = backend.probe();
            return new ServerStatus.Backend(
                    state.getAlias(), state.getReady(), state.getDetail(), state.getUnenforced());
        }
    }
}
