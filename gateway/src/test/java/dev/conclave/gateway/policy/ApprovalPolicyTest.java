package dev.conclave.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.Policy;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApprovalPolicyTest {
    private static final HostPolicy HOSTS = HostPolicy.guarding(List.of());

    @ParameterizedTest
    @CsvSource(textBlock = """
            private,   ,                  *.example.test, ,                 ,                 cdn.example.test:443,  held
            private,   ,                  *.example.test, ,                 ,                 cdn.example.test:22,   denied
            private,   ,                  *.example.test, ,                 ,                 cdn.other.test:443,    denied
            private,   ,                  *,              cdn.example.test, ,                 cdn.example.test:80,   allowed
            private,   ,                  *,              *.example.test,   cdn.example.test, cdn.example.test:443,  denied
            allowlist, cdn.example.test,  *,              ,                 ,                 cdn.example.test:443,  allowed
            allowlist, cdn.example.test,  *,              ,                 cdn.example.test, cdn.example.test:443,  denied
            public,    ,                  ,               ,                 cdn.example.test, cdn.example.test:443,  denied
            allowlist, ,                  *,              ,                 ,                 api.openai.com:443,    denied
            allowlist, ,                  *,              *.openai.com,     ,                 api.openai.com:443,    denied
            """)
    void shouldHoldOnlyWhatMayYetBeAllowed(
            String mode, String allow, String mayAsk, String approved, String deny, String target, String expected) {
        Policy policy = Policy.newBuilder()
                .setProfile("default")
                .setNetworkMode(mode)
                .setAllow(listOf(allow))
                .setMayAsk(listOf(mayAsk))
                .setApproved(listOf(approved))
                .setDeny(listOf(deny))
                .build();
        Destination destination = Destination.parse(target, 443);

        assertThat(
                        HOSTS.awaitsApproval(policy, destination)
                                ? "held"
                                : HOSTS.decide(policy, destination).decision())
                .isEqualTo(expected);
    }

    private static List<String> listOf(String entry) {
        return Stream.ofNullable(entry).toList();
    }
}
