package dev.conclave.acceptance;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The boundaries between the modules. */
class ArchitectureTest {
    private static final String[] SERVICES = Stream.of("runapi", "sandbox", "bridge", "gateway", "audit", "synthesis")
            .map(name -> "dev.conclave." + name + "..")
            .toArray(String[]::new);
    private static final Map<String, String> SCHEMAS =
            Map.of("run-api", "runs", "gateway", "gateway", "audit-service", "audit");
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.conclave");

    @Test
    void shouldLetOnlyStandaloneKnowAService() {
        for (String service : SERVICES) {
            noClasses()
                    .that()
                    .resideOutsideOfPackages(service, "dev.conclave.standalone..")
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(service)
                    .check(PRODUCT);
        }
        slices().matching("dev.conclave.(*)..").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void shouldKeepSpringAndKafkaOutOfWhatMustBeSmall() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.conclave.schemas..",
                        "dev.conclave.client..",
                        "dev.conclave.cli..",
                        "dev.conclave.worker..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework..", "org.apache.kafka..", "dev.conclave.kit..")
                .check(PRODUCT);
    }

    @Test
    void shouldLetServicesSeeTheProcessOnlyThroughThePlatform() {
        noClasses()
                .that()
                .resideInAnyPackage(SERVICES)
                .should()
                .callMethod(System.class, "getenv")
                .orShould()
                .callMethod(System.class, "getenv", String.class)
                .orShould()
                .callMethod(System.class, "exit", int.class)
                .check(PRODUCT);
        noFields()
                .should()
                .beAnnotatedWith("org.springframework.beans.factory.annotation.Autowired")
                .check(PRODUCT);
    }

    @Test
    void shouldNamePackagesForWhatTheyDo() {
        noClasses()
                .should()
                .resideInAnyPackage("..util..", "..impl..", "..dto..", "..model..")
                .check(PRODUCT);
    }

    /** A pool's search path holds only its own schema, so another's table could be reached only by its whole name. */
    @Test
    void shouldLetNoServiceNameAnothersTables() throws IOException {
        for (String module : SCHEMAS.keySet()) {
            String others = SCHEMAS.values().stream()
                    .filter(schema -> !schema.equals(SCHEMAS.get(module)))
                    .collect(Collectors.joining("|"));
            Pattern table = Pattern.compile("(?i)\\b(from|join|into|update|table)\\s+(" + others + ")\\.[a-z_]");
            try (Stream<Path> files =
                    Files.walk(TestTools.checkout().resolve(module).resolve("src/main"))) {
                assertThat(files.filter(Files::isRegularFile))
                        .isNotEmpty()
                        .allSatisfy(file -> assertThat(file).content(UTF_8).doesNotContainPattern(table));
            }
        }
    }
}
