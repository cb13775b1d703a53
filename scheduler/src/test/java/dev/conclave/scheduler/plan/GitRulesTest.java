package dev.conclave.scheduler.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GitRulesTest {
    @ParameterizedTest
    @CsvSource({
        "acme/*, Acme/Shop, true",
        "acme/*, acme/web/shop, false",
        "*/*, acme/web/shop, false",
        "acme/*/*, acme/web/shop, true",
        "acme/web/*, acme/web/shop, true",
        "acme/web/*, acme/web, false"
    })
    void shouldLetNoStarReachAcrossASlash(String pattern, String repository, boolean covered) {
        assertThat(new GitRules(List.of(pattern), "conclave/", List.of(), false, false).covers(repository))
                .isEqualTo(covered);
    }
}
