package dev.conclave.gateway.budget;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.budgets.Spender;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.InvalidDocumentException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamedBudgetsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "DAY,   2028-02-28T23:59:59Z, 2028-02-28, 2028-02-29",
        "WEEK,  2027-01-03T23:59:59Z, 2026-12-28, 2027-01-04",
        "WEEK,  2027-01-04T00:00:00Z, 2027-01-04, 2027-01-11",
        "MONTH, 2026-12-31T23:59:59Z, 2026-12-01, 2027-01-01",
        "MONTH, 2027-01-31T12:00:00Z, 2027-01-01, 2027-02-01"
    })
    void shouldFindThePeriodInUtc(BudgetPeriod period, Instant now, LocalDate first, LocalDate end) {
        assertThat(period.around(BudgetPeriod.dayOf(now))).isEqualTo(new BudgetPeriod.Days(first, end));
    }

    @Test
    void shouldCoverByProfileByOwnerOrEveryone() throws IOException {
        NamedBudgets budgets = read("""
                shop: {max_cost_usd: 1, period: day, profiles: [shop]},
                ci: {max_cost_usd: 1, period: day, owners: [ci, "https://id.example#user.1"]},
                all: {max_cost_usd: 1, period: day}""");

        assertThat(budgets.covering(Spender.of("shop", "ci.3")))
                .extracting("name")
                .containsExactly("all", "ci", "shop");
        assertThat(budgets.covering(Spender.of("default", "https://id.example#user.1")))
                .extracting("name")
                .containsExactly("all", "ci");
        assertThat(budgets.covering(Spender.of("default", "https://id.example#user.2")))
                .extracting("name")
                .containsExactly("all");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        a: {period: day}                                                  | budgets.a.max_cost_usd: is required
        a: {max_cost_usd: 1}                                              | budgets.a.period: is required
        a: {max_cost_usd: $500, period: day}                              | must be a number
        a: {max_cost_usd: -1, period: day}                                | must be a number from 0
        a: {max_cost_usd: 1, period: monthly}                             | month
        a: {max_cost_usd: 1, period: day, profiles: [shpo]}               | shop
        a: {max_cost_usd: 1, period: day, profiles: shop}                 | must be a list
        a: {max_cost_usd: 1, period: day, owners: []}                     | is empty
        a: {max_cost_usd: 1, period: day, profile: [shop]}                | profiles
        a: {max_cost_usd: 1, period: day, profiles: [shop], owners: [ci]} | cannot stand beside profiles
        a b: {max_cost_usd: 1, period: day}                               | is not a valid name
        """)
    void shouldRefuseABudgetThatWouldNotCapWhatItsAuthorMeant(String budget, String fault) {
        assertThatThrownBy(() -> read(budget))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageContaining(fault);
    }

    private NamedBudgets read(String budgets) throws IOException {
        Path file = Files.writeString(
                folder.resolve("conclave.yaml"), "{profiles: {default: {}, shop: {}}, budgets: {" + budgets + "}}");
        Configuration configuration = Configuration.load(file, Map.of());
        return configuration.read(Set.of("budgets"), root -> NamedBudgets.read(configuration, root.get("budgets")));
    }
}
