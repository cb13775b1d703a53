package dev.conclave.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.protocol.drivers.DriverCatalog;
import dev.conclave.protocol.drivers.DriverDescriptor;
import dev.conclave.protocol.drivers.DriverDescriptor.Trait;
import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.Drivers;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.process.ProgramDriver;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** What the compiler cannot check of an entry in the catalog. */
class DriverCatalogTest {
    static final List<DriverDescriptor> DRIVERS = DriverCatalog.ALL;

    @ParameterizedTest
    @FieldSource("DRIVERS")
    void shouldNameAClassThatCanDoWhatTheEntrySays(DriverDescriptor driver) throws Exception {
        assertThat(Driver.class).isAssignableFrom(Class.forName("dev.conclave.worker." + driver.workerClass()));
        if (!driver.has(Trait.SERVES_PERSON)) {
            boolean runsProgram = driver.program() != null || driver.has(Trait.LENDS_DIALECT);
            assertThat(Drivers.named(driver.name())).isInstanceOf(runsProgram ? ProgramDriver.class : Driver.class);
        }
    }

    @ParameterizedTest
    @FieldSource("DRIVERS")
    void shouldListValuesForJustTheKeysThatItTakes(DriverDescriptor driver) {
        assertThat(driver.keys().contains("options"))
                .isNotEqualTo(driver.options().isEmpty());
        assertThat(driver.keys().contains("reasoning_effort"))
                .isNotEqualTo(driver.efforts().isEmpty());
        assertThat(driver.efforts()).isSubsetOf(DriverCatalog.EFFORTS);
    }

    @ParameterizedTest
    @FieldSource("DRIVERS")
    void shouldBeInTheManual(DriverDescriptor driver) {
        assertThat(Path.of(System.getProperty("conclave.checkout"), "docs/reference/agents.md"))
                .content()
                .contains("| [`" + driver.name() + "`](");
    }

    @Test
    void shouldGiveEachItsOwnNameAndListThemForAnUnknownOne() {
        assertThat(DriverCatalog.names()).doesNotHaveDuplicates();
        assertThatThrownBy(() -> Drivers.named("claude"))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("'claude'", "builtin, claude-code");
    }
}
