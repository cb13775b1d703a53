package dev.conclave.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.Policy;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostPolicyTest {
    private static final HostPolicy HOSTS = HostPolicy.guarding(List.of(to("llm.example.test:8000")));

    @ParameterizedTest
    @CsvSource(textBlock = """
            allowlist, Docs.Example.test.,    docs.example.test:443,    allowed, has docs.example.test
            allowlist, docs.example.test,     DOCS.example.test.:80,    allowed, has docs.example.test
            allowlist, docs.example.test,     docs.example.test:8443,   denied,  Ask for 'docs.example.test:8443'
            allowlist, *.example.test,        a.b.example.test:443,     allowed, has *.example.test
            allowlist, *.example.test,        example.test:443,         denied,  Ask for 'example.test'
            allowlist, preset:pypi,           pypi.org:443,             allowed, has preset:pypi
            allowlist, preset:later,          pypi.org:443,             denied,  no entry
            private,   docs.example.test,     docs.example.test:443,    denied,  mode is private
            later,     docs.example.test,     docs.example.test:443,    denied,  mode is later
            public,    other.test,            docs.example.test:22,     allowed, mode is public
            public,    other.test,            api.openai.com:443,       denied,  model provider
            public,    other.test,            github.com:22,            denied,  forge
            allowlist, *.github.com,          api.github.com:443,       denied,  exactly 'api.github.com'
            allowlist, api.github.com,        api.github.com:443,       allowed, has api.github.com
            allowlist, *.example.test:8000,   llm.example.test:8000,    denied,  model provider
            allowlist, llm.example.test:8000, llm.example.test:8000,    allowed, has llm.example.test:8000
            """)
    void shouldDecideByModeAndEntry(String mode, String entry, String authority, String decision, String reason) {
        PolicyDecision verdict = HOSTS.decide(policy(mode, entry).build(), to(authority));

        assertThat(verdict.decision()).isEqualTo(decision);
        assertThat(verdict.denial()).isEqualTo(decision.equals("denied") ? "host" : null);
        assertThat(verdict.reason()).contains(reason);
    }

    @ParameterizedTest
    @CsvSource({
        "web_fetch, a.example.test, allowed",
        "web_fetch, b.example.test, denied",
        "web_fetch, wider.test, denied",
        "other, b.example.test, allowed"
    })
    void shouldLetAToolsListOnlyNarrow(String tool, String host, String decision) {
        Policy policy = policy("allowlist", "*.example.test")
                .setToolAllow(Map.of("web_fetch", List.of("a.example.test", "wider.test")))
                .build();

        assertThat(HOSTS.decide(policy, tool, to(host)).decision()).isEqualTo(decision);
    }

    @Property(seed = "41", tries = 300)
    void shouldMatchAWildcardByWholeLabels(@ForAll("labels") List<String> rule, @ForAll("labels") List<String> host) {
        boolean below = host.size() > rule.size()
                && host.reversed().subList(0, rule.size()).equals(rule.reversed());

        assertThat(allows("*." + String.join(".", rule), String.join(".", host)))
                .isEqualTo(below);
    }

    @Property(seed = "42", tries = 300)
    void shouldMatchAnExactEntryInAnySpelling(
            @ForAll("labels") List<String> rule, @ForAll("labels") List<String> host) {
        String entry = String.join(".", rule);
        String name = String.join(".", host);

        assertThat(allows(entry.toUpperCase(Locale.ROOT) + ".", name)).isEqualTo(rule.equals(host));
        assertThat(allows(entry, name.toUpperCase(Locale.ROOT) + ".")).isEqualTo(rule.equals(host));
    }

    /** Few and overlapping, so that near misses are common. */
    @Provide
    Arbitrary<List<String>> labels() {
        return Arbitraries.of("a", "ba", "b-a").list().ofMinSize(1).ofMaxSize(3);
    }

    private static boolean allows(String entry, String host) {
        return HOSTS.decide(policy("allowlist", entry).build(), to(host)) instanceof PolicyDecision.Allowed;
    }

    private static Policy.Builder policy(String mode, String entry) {
        return Policy.newBuilder().setProfile("default").setNetworkMode(mode).setAllow(List.of(entry));
    }

    private static Destination to(String authority) {
        return Destination.parse(authority, 443);
    }
}
