package dev.conclave.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.Event;
import dev.conclave.schemas.Grant;
import dev.conclave.testing.forge.HostedRepository;
import dev.conclave.testing.forge.TestApp;
import dev.conclave.testing.forge.TestForge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A gateway in front of a test forge. The owner of a repository decides its credential. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ForgeFixture {
    TestForge forge;
    TestGateway gateway;
    String path = System.getenv("PATH");
    private Path root;
    private final List<Checkout> checkouts = new CopyOnWriteArrayList<>();
    private final AtomicInteger made = new AtomicInteger();

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
        root = folder;
        forge = TestForge.start(root.resolve("forge"));
        Path key = Files.writeString(root.resolve("app.pem"), forge.app().privateKeyPem());
        gateway = new TestGateway("""
                git:
                  url: %s
                  max_push_bytes: 8000000
                  auth:
                    personal: {type: pat, token: %s}
                    expired: {type: pat, token: ghp_no0longer0valid}
                    bot: {type: github_app, app_id: %d, private_key_file: "%s"}
                    stranger: {type: github_app, app_id: 9, private_key_file: "%4$s"}
                  repo_auth: {"acme/*": personal, "acme/web/*/*": personal, "secret/*": personal, "apps/*": bot, "old/*": expired, "odd/*": stranger}
                """.formatted(forge.url(), TestForge.TOKEN, TestApp.ID, key));
    }

    @AfterAll
    void stop() throws Exception {
        for (Checkout checkout : checkouts) {
            checkout.close();
        }
        try {
            assertThat(gateway.events.all().toString()).doesNotContain(TestForge.TOKEN, "ghs_", "ghp_");
        } finally {
            gateway.close();
            forge.close();
        }
    }

    /** A new repository with one commit on its default branch, trunk. */
    HostedRepository repository(String owner) {
        HostedRepository repository = forge.create(owner + "/shop" + made.incrementAndGet(), "trunk");
        repository.commit("trunk", Map.of("README.md", "Shop\n"));
        return repository;
    }

    Checkout checkout(Grant.Builder grant) throws IOException {
        var checkout = new Checkout(gateway, root, grant, path);
        checkouts.add(checkout);
        return checkout;
    }

    Checkout checkout(String... repositories) throws IOException {
        return checkout(Checkout.grant(Checkout.rules(repositories)));
    }

    Checkout cloneOf(HostedRepository repository) throws IOException {
        return checkout(repository.name()).cloned(repository.name());
    }

    /** Another agent of the same run. */
    Checkout colleagueOf(Checkout first, HostedRepository repository) throws IOException {
        return checkout(Checkout.grant(Checkout.rules(repository.name())).setRunId(first.agent.runId()));
    }

    Event await(Checkout checkout, Predicate<Event> wanted) {
        return gateway.events.await(event -> event.getRunId().equals(checkout.agent.runId()) && wanted.test(event));
    }
}
