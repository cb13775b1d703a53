package dev.conclave.audit.query;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTest {
    @ParameterizedTest
    @ValueSource(strings = {"=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", "  =1", "\u00a0=1", "＝1"})
    void shouldDisarmAFormula(String text) {
        assertThat(Csv.cell(text)).isEqualTo("\"'" + text + "\"");
    }

    @Test
    void shouldKeepOtherTextInOneCell() {
        assertThat(Csv.cell("a=1,\"b\"\n=2")).isEqualTo("\"a=1,\"\"b\"\"\n=2\"");
    }

    @Test
    void shouldShowTheDetailsAndThePreviewOfALargeValue() {
        String line = Csv.line("""
                {"exit_code":-1,"command":{"preview":"ls"},"egress":{"host":"a.test","port":443}}""");

        assertThat(line)
                .startsWith(",".repeat(13) + "\"ls\",,-1,\"a.test\",443,,,,,,,\"{")
                .endsWith("}\"\r\n");
    }
}
