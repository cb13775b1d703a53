package dev.conclave.runapi.batches;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchComparisonTest {
    @Test
    void shouldGiveWilsonsIntervalAndKeepAModelsNameFromBeingAFormula() {
        var report = new BatchComparison(List.of(
                new AgentTotals("a", "=m,1", 10, 10, 8, 3, new BigDecimal("0.50"), 1200),
                new AgentTotals(TaskScore.PANEL, null, 10, 10, 10, 0, BigDecimal.ONE, 2000),
                new AgentTotals("b", null, 10, 0, 0, 0, BigDecimal.ZERO, 5)));

        assertThat(report.toCsv().lines().skip(1))
                .containsExactly(
                        "a,\"'=m,1\",10,10,8,0.8000,0.4902,0.9433,3,5,0.50,1200",
                        "b,,10,0,0,,,,0,0,0,5",
                        "\"(panel)\",,10,10,10,1.0000,0.7225,1.0000,,,1,2000");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1,229                    | 1229  | true
            **Final answer: 0.50.**  | 0.5   | true
            The answer is PARIS.     | Paris | true
            It is 4~Answer: 4        | 4     | true
            42~No, 41                | 42    | false
            Not Paris                | Paris | false
            1,2                      | 12    | false
            12.5                     | 12,5  | true
            1234.5                   | 1.234,50 | true
            1229                     | 1 229 | true
            1229                     | 1.229E+03 | true
            1.229                    | 1,229 | false
            -4                       | 4     | false
            """)
    void shouldTakeOnlyTheExpectedAnswerHoweverItIsSpelt(String answer, String expected, boolean right) {
        assertThat(TaskScore.isRight(answer.replace('~', '\n'), expected)).isEqualTo(right);
    }
}
