package dev.conclave.acceptance;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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
            Map.of("run-api", "runs", "scheduler", "runs", "gateway", "gateway", "audit-service", "audit");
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
    }

    @Test
    void shouldHaveNoPackageCycle() {
        slices().matching("dev.conclave.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void shouldKeepHttpAndRunFilesOutOfTheScheduler() {
        noClasses()
                .that()
                .resideInAPackage("dev.conclave.scheduler..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "(jakarta.servlet|org.springframework.(web|http)|org.yaml)\\..*|.*kit.document.(Document|Value)")
                .check(PRODUCT);
    }

    @Test
    void shouldLetOnlyRunApiIntoTheSchedulerAndOnlyByItsServices() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "dev.conclave.scheduler..", "dev.conclave.runapi..", "dev.conclave.standalone..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.conclave.scheduler..")
                .check(PRODUCT);
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.conclave.scheduler..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "dev.conclave.scheduler.((effects|dispatch|placement)\\..*|store.(Run|Outcome|Freeze)Store)")
                .check(PRODUCT);
    }

    /** A stack trace and a log line show only the simple name. The published names of client and schemas may meet. */
    @Test
    void shouldGiveNoTwoClassesOneName() {
        Map<String, List<String>> packagesByName = PRODUCT.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().matches("Main|package-info"))
                .filter(type -> !type.getPackageName().matches("dev.conclave.(client|testing).*"))
                .collect(Collectors.groupingBy(
                        JavaClass::getSimpleName, Collectors.mapping(JavaClass::getPackageName, Collectors.toList())));

        assertThat(packagesByName)
                .isNotEmpty()
                .allSatisfy((name, packages) -> assertThat(packages).as(name).hasSize(1));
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
    void shouldLetTheProtocolDependOnNothing() {
        classes()
                .that()
                .resideInAPackage("dev.conclave.protocol..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("dev.conclave.protocol..", "java..", "org.jspecify..")
                .check(PRODUCT);
    }

    @Test
    void shouldLetServicesSeeTheProcessOnlyThroughThePlatform() {
        noClasses()
                .that()
                .resideInAnyPackage(SERVICES)
                .or()
                .resideInAPackage("dev.conclave.scheduler..")
                .and()
                // It is a process of its own.
                .doNotHaveSimpleName("PdfTextProgram")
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
