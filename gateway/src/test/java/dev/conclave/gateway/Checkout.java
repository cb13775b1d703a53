package dev.conclave.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.GitPolicy;
import dev.conclave.schemas.Grant;
import dev.conclave.worker.agent.Timing;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.forge.ForgeAccess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An agent's shell: stock git, git-lfs and gh, set up by the worker's own code, with nothing else in the environment. */
final class Checkout implements AutoCloseable {
    record Result(int status, String output) {}

    final Agent agent;
    final Path workspace;
    private final ForgeAccess forge;
    private final Map<String, String> environment = new HashMap<>();

    Checkout(TestGateway gateway, Path parent, Grant.Builder grant, String path) throws IOException {
        agent = gateway.agent(grant);
        Path root = Files.createTempDirectory(parent, "agent");
        workspace = Files.createDirectory(root.resolve("workspace"));
        environment.put("PATH", path);
        environment.put("HOME", root.toString());
        environment.put("GIT_CONFIG_NOSYSTEM", "1");
        List.of("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
                .forEach(name -> environment.put(name, agent.url()));
        List.of("no_proxy", "NO_PROXY").forEach(name -> environment.put(name, "localhost,127.0.0.1,::1"));
        Files.writeString(
                root.resolve(".gitconfig"),
                "[user]\nname = Agent\nemail = agent@example.test\n[push]\ndefault = current\n");
        try {
            forge = ForgeAccess.open(
                    new WorkerEnvironment(root, "", workspace, root, Map.copyOf(environment)),
                    URI.create(agent.url()).getPort(),
                    new Timing(Duration.ZERO, Duration.ZERO, Duration.ZERO));
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        environment.putAll(forge.environment());
    }

    static GitPolicy.Builder rules(String... repositories) {
        return GitPolicy.newBuilder()
                .setRepositories(List.of(repositories))
                .setBranchPrefix("conclave/")
                .setProtectedBranches(List.of("main", "conclave/release-*"));
    }

    static Grant.Builder grant(GitPolicy.Builder rules) {
        return TestGateway.grant(TestGateway.policy("private").setGit(rules.build()));
    }

    String remote(String repository) {
        return forge.remoteUrl(repository);
    }

    Checkout cloned(String repository) {
        succeeds("git clone -q " + remote(repository) + " .");
        return this;
    }

    /** Commits a new file, and returns the commit. */
    String commit() {
        return succeeds("mktemp file.XXXXXX >/dev/null && git add . && git commit -qm Change && git rev-parse HEAD");
    }

    String succeeds(String script) {
        Result result = run(script);
        assertThat(result.status()).as("%s:%n%s", script, result.output()).isZero();
        return result.output();
    }

    String fails(String script) {
        Result result = run(script);
        assertThat(result.status()).as("%s:%n%s", script, result.output()).isNotZero();
        return result.output();
    }

    Result run(String script) {
        var builder = new ProcessBuilder("timeout", "40", "sh", "-c", script)
                .directory(workspace.toFile())
                .redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().putAll(environment);
        try {
            Process process = builder.start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
            return new Result(process.onExit().join().exitValue(), output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        forge.close();
    }
}
