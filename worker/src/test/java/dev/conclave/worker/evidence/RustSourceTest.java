package dev.conclave.worker.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RustSourceTest {
    private static final String CODE = """
            //! Sums. A brace in a comment: {
            #![no_std]
            #[cfg(test)]
            #[macro_use]
            mod macros;
            use core::{fmt, ops};

            /* nested /* } */ { */
            pub fn brace<'a>(text: &'a str) -> [char; 2] {
                let _ = ("}\\"", r#"}"{{"#, b'}', "#[test]");
                ['{', '\\'']
            }
            """;
    private static final String TESTS = """

            /// The tests.
            #[allow(unused)]
            #[cfg(all(test, feature = "std"))]
            pub(crate) mod tests {
                #[test]
                fn closes() { assert_eq!("}", "}"); }
            }
            #[cfg(test)] mod more;
            #[tokio::test(flavor = "multi_thread")]
            async fn waits() {}
            """;

    @Test
    void shouldTakeOutTheTestsWhereverTheyStand() {
        String after = "const LAST: Point = Point { x: 1 };\n// The end\n";

        assertThat(RustSource.of(CODE + TESTS + after)).isEqualTo(new RustSource(CODE + after, TESTS));
    }

    @Test
    void shouldLeaveWhatBelongsToTheFileAtItsTop() {
        assertThat(RustSource.of("//! Sums.\n#![deny(warnings)]\n" + TESTS).code())
                .isEqualTo("//! Sums.\n#![deny(warnings)]\n");
    }

    @Test
    void shouldJoinCodeWithOtherTests() {
        assertThat(RustSource.of("fn a() {} // no line break").withTests(TESTS))
                .isEqualTo("fn a() {} // no line break\n" + TESTS);
    }

    @Test
    void shouldLoseNothingOfAFileThatIsCutOff() {
        String whole = CODE + TESTS;
        for (int length = 0; length <= whole.length(); length++) {
            RustSource source = RustSource.of(whole.substring(0, length));

            assertThat(source.code().length() + source.tests().length()).isEqualTo(length);
        }
    }
}
