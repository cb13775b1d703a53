package dev.conclave.gateway.egress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.HostPolicy;
import dev.conclave.gateway.upstream.Resolver;
import dev.conclave.schemas.Policy;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class EgressGuardTest {
    private static final Policy POLICY = Policy.newBuilder()
            .setProfile("default")
            .setNetworkMode("allowlist")
            .setAllow(List.of("*.example.test", "*.example.test:5432"))
            .build();

    private final List<String> lookedUp = new CopyOnWriteArrayList<>();
    private final Queue<String> answers = new ConcurrentLinkedQueue<>();
    private final Resolver resolver = new Resolver(Map.of(), name -> {
        lookedUp.add(name);
        if (answers.isEmpty()) {
            throw new UnknownHostException(name);
        }
        return new InetAddress[] {InetAddress.ofLiteral(answers.remove())};
    });
    private final EgressGuard guard = new EgressGuard(
            HostPolicy.guarding(List.of()),
            resolver,
            new PlatformPorts(
                    PlatformPorts.listedIn("jdbc:postgresql://db.example.test,9.9.9.9:5432/conclave", 5432),
                    List::of,
                    resolver));

    @AfterEach
    void close() {
        resolver.close();
    }

    @Test
    void shouldNeverLookADeniedNameUp() {
        assertThat(check("secret.other.test").verdict().denial()).isEqualTo("host");
        assertThat(lookedUp).isEmpty();
    }

    @Test
    void shouldResolveForEachConnectionAndHandOnTheAddressThatItChecked() {
        answers.addAll(List.of("1.1.1.1", "10.0.0.1"));

        assertThat(check("docs.example.test").addresses()).containsExactly(InetAddress.ofLiteral("1.1.1.1"));
        assertThat(check("docs.example.test"))
                .returns("address", decision -> decision.verdict().denial())
                .returns(List.of(), EgressDecision::addresses);
        assertThat(lookedUp).hasSize(2);
    }

    @Test
    void shouldKnowAnOutsideDatabaseByItsNameOrItsAddress() {
        answers.add("9.9.9.9");

        assertThat(check("alias.example.test:5432").verdict().denial()).isEqualTo("platform");
        assertThat(check("db.example.test:5432").verdict().denial()).isEqualTo("platform");
        assertThat(check("db.example.test:443").verdict().denial()).isNull();
    }

    private EgressDecision check(String authority) {
        return guard.check(POLICY, Destination.parse(authority, 443));
    }
}
