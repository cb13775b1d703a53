package dev.conclave.worker.evidence;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReportFilesTest {
    private static final String ONE = "<testsuite><testcase name='größe'/></testsuite>";

    private final List<String> warnings = new ArrayList<>();

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            surefire | demo.CalcTest.adds, demo.CalcTest.byTurns | demo.CalcTest.stores, demo.CalcTest.multiplies
            pytest | test_calc.test_adds, test_calc.TestSize.test_each[1], test_calc.TestSize.test_each[\\xdf] \
            | pytest.test_broken, test_calc.test_multiplies, test_calc.test_stores
            jest | calc adds, größe | calc multiplies <two> numbers
            node | calc.adds, adds | calc.multiplies
            go-junit-report | example.test/calc.TestAdds, example.test/calc.TestTable/one \
            | example.test/calc.TestTable, example.test/calc.TestTable/two, example.test/calc/broken.[build failed]
            gotestsum | example.test/calc.TestAdds, example.test/calc.TestTable/one \
            | example.test/calc.TestTable, example.test/calc.TestTable/two, example.test/calc/broken.TestMain
            """)
    void shouldReadWhatRealRunnersWrite(String runner, String passed, String failed) throws IOException {
        TestResults results = read(recorded(runner));

        assertThat(results.passed()).containsExactlyInAnyOrder(passed.split(", "));
        assertThat(results.failed()).containsExactlyInAnyOrder(failed.split(", "));
    }

    @Test
    void shouldKeepWhatAFailureSaidAndKnowSurefiresOwnRetries() throws IOException {
        TestResults results = read(recorded("surefire"));

        assertThat(results.failures().get("demo.CalcTest.stores")).contains("no database", "CalcTest.java:6");
        assertThat(results.flaky()).containsExactly("demo.CalcTest.byTurns");
    }

    static Stream<byte[]> untidyFiles() {
        return Stream.of(
                ("\uFEFF" + ONE).getBytes(UTF_8),
                ("\r\n <?xml version='1.0'?>\r\n" + ONE + "\r\n").getBytes(UTF_8),
                ("<?xml version='1.0' encoding='UTF-16'?>" + ONE).getBytes(UTF_16),
                ONE.replace("/>", "><system-out>\u001b[31m" + "&lt;".repeat(200_000) + "</system-out></testcase>")
                        .getBytes(UTF_8));
    }

    @ParameterizedTest
    @MethodSource("untidyFiles")
    void shouldReadAnUntidyFile(byte[] content) throws IOException {
        assertThat(read(content).passed()).containsExactly("größe");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "<testsuite><testcase name='a'/><testca",
                "<!DOCTYPE t [<!ENTITY e 'a'>]><testsuite><testcase name='&e;'/></testsuite>"
            })
    void shouldWarnOfAFileThatCannotBeReadAndTakeNoPartOfIt(String content) throws IOException {
        assertThat(read(content.getBytes(UTF_8))).isEqualTo(TestResults.NONE);
        assertThat(warnings).singleElement().asString().contains("report.xml cannot be read");
    }

    @ParameterizedTest
    @CsvSource({
        "**/reports/*.xml, 2",
        "reports/T?ST-*.xml, 1",
        "./reports/, 1",
        "api, 1",
        "*/reports/*.xml, 1",
        "*.xml, 0",
        "missing/*.xml, 0"
    })
    void shouldReadOnlyTheMatchingFilesThatAreNew(String pattern, int tests) throws IOException {
        write("reports/TEST-old.xml", "old");
        var report = new ReportFiles(folder, pattern);
        write("reports/TEST-a.xml", "a");
        write("api/reports/TEST-b.xml", "b");
        write("node_modules/reports/TEST-c.xml", "c");
        Files.writeString(folder.resolve("pom.xml"), "<project/>");

        assertThat(report.read(warnings::add).passed()).hasSize(tests).doesNotContain("old");
    }

    @Test
    void shouldCallATestFlakyThatPassesInEitherTry() throws IOException {
        String report = "<testsuite><testcase name='a'>%s</testcase><testcase name='b'>%s</testcase>"
                + "<testcase name='c'><error/></testcase></testsuite>";
        TestResults first = read(report.formatted("<failure/>", "").getBytes(UTF_8));

        TestResults both = first.and(read(report.formatted("", "<failure/>").getBytes(UTF_8)));

        assertThat(both.flaky()).containsExactly("a", "b");
        assertThat(both.failed()).containsExactly("c");
        assertThat(both.isNoWorseThan(TestResults.fromJson(first.toJson()))).isTrue();
        assertThat(first.lostSince(both)).containsExactly("a");
    }

    private TestResults read(byte[] content) throws IOException {
        Files.deleteIfExists(folder.resolve("report.xml"));
        var report = new ReportFiles(folder, "report.xml");
        Files.write(folder.resolve("report.xml"), content);
        return report.read(warnings::add);
    }

    private void write(String name, String test) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.writeString(folder.resolve(name), ONE.replace("größe", test));
    }

    private static byte[] recorded(String runner) throws IOException {
        try (InputStream file = ReportFilesTest.class.getResourceAsStream("/reports/" + runner + ".xml")) {
            return file.readAllBytes();
        }
    }
}
