package dev.conclave.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ApiPolicyTest {
    @ParameterizedTest
    @ValueSource(strings = {"", "/issues/1?from=../x", "/a..b/...c", "/group%2Fproject", "/100%", "/a%2520b"})
    void shouldAllowPathsBelowTheBase(String target) {
        assertThat(ApiPolicy.decide("tracker", Set.of("GET"), "GET", target))
                .isInstanceOf(PolicyDecision.Allowed.class);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/..",
                "/../admin",
                "/a/%2e%2E/%2e./b",
                "/..%2Fadmin",
                "/..;/admin",
                "/a\\..\\..\\b",
                "/%252e%252e/",
                "/a%00",
                "/%252525252e"
            })
    void shouldDenyPathsThatMayClimb(String target) {
        assertThat(ApiPolicy.decide("tracker", Set.of("GET"), "GET", target).reason())
                .contains("leaves the base path");
    }

    @ParameterizedTest
    @CsvSource({"DELETE, /1", "GET, /1?a=b&_method=DELETE"})
    void shouldDenyOtherMethods(String method, String target) {
        assertThat(ApiPolicy.decide("tracker", Set.of("GET"), method, target).reason())
                .contains("apis.tracker.methods");
    }
}
