package dev.conclave.worker.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceNamesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "    async def helper(a):",
                "helper: dict[str, int] = {}",
                "export async function helper(a) {",
                "export const helper = (a) => a;",
                "module.exports.helper = (a) => a;",
                "module.exports = { helper: (a) => a };",
                "  helper(a, b) {",
                "    static <T> List<T> helper(T a) {",
                "    int helper(int a) throws IOException {",
                "func (c *Calc) helper(a int) int {",
                "pub(crate) fn helper<T>(a: T) {",
                "helper() {",
            })
    void shouldFindADeclaration(String line) {
        assertThat(SourceNames.declaredIn(line)).containsExactly("helper");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "    result = helper(a)",
                "  const result = 1;",
                "  if (ready) {",
                "    raise ValueError('negative')",
                "    # the class of numbers",
            })
    void shouldFindNoneInAStatement(String line) {
        assertThat(SourceNames.declaredIn(line)).isEmpty();
    }

    @Test
    void shouldNameAModuleAsItsImportersDo() {
        assertThat(SourceNames.ofModule("src/parse.test.js")).containsExactly("parse");
        assertThat(SourceNames.ofModule("calc/parsing/__init__.py")).containsExactly("parsing");
    }
}
