package dev.conclave.worker.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each case is a diff with no context. */
class TestEditsTest {
    private static final String BEFORE = "def test_add():\n    assert add(1, 2) == 3\n";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "+\n+def test_mul():\n+    assert mul(2, 3) == 6",
                "-from calc import add\n+from calc import add, mul",
                "-from calc import add, sub\r\n+from calc import (\r\n+    add,\r\n+    mul,\r\n+    sub,\r\n+)\r",
                "-const { add } = require('../calc');\n+const { add, mul } = require('../calc');",
                "-import { sub } from './calc';\n+import { mul, sub } from './calc';",
                "-import \"testing\"\n+import (\n+\t\"math\"\n+\t\"testing\"\n+)",
                "-    use super::add;\n+    use super::{add, mul};",
                "-    use super::add;\n+    use super::*;",
                "-import static org.junit.Assert.assertEquals;\n+import static org.junit.Assert.*;",
                "-import os\n@@\n+import os",
                "-    assert add(1, 2) == 3\n+    assert add(1, 2) == 3\n+\n+def test_mul():\n+    assert mul(2, 3) == 6",
                "-@pytest.mark.parametrize('n', [1, 2])\n+@pytest.mark.parametrize('n', [1, 2, 3])",
                "-  [1, 2, 3]\n+  [1, 2, 3],\n+  [2, 2, 4]",
                "+\t\t{\"negative\", -1, 2, 1},",
                "+    assert add(0, 0) == 0",
                "-# Tests of add\n+# Tests of add and mul",
                "+@pytest.mark.skipif(WINDOWS, reason='links')\n+def test_link():\n+    assert link()",
                "+func TestMul(t *testing.T) {\n+\tif testing.Short() {\n+\t\tt.Skip()\n+\t}\n+}",
                "+  it('multiplies', () => {\n+    return mul(2, 3).then(check);\n+  });",
                "+    /* Two\n+     * lines */\n+    @Test\n+    void multiplies() {}",
                "+def test_mul():\n+    \"\"\"One\n+    more.\"\"\"",
            })
    void shouldFindThatAnEditOnlyAdds(String diff) {
        assertThat(TestEdits.onlyAdd(BEFORE, Hunk.parse("@@\n" + diff))).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-def test_add():\n-    assert add(1, 2) == 3",
                "-    assert add(1, 2) == 3\n+    assert add(1, 2) == 4",
                "-    assert add(1, 2) == 3\n+    assert add(1, 2) == 3 or True",
                "-    assert add(1, 2) == 3\n+    # assert add(1, 2) == 3",
                "-    assertAlmostEqual(a, b)\n+    assertAlmostEqual(a, b, places=0)",
                "-def test_add():\n+def _test_add():",
                "-from calc import add\n+from fake import add",
                "-@pytest.mark.parametrize('n', [1, 2])\n+@pytest.mark.parametrize('n', [1])",
                "-grep -x 3 sum\n+grep -x 3 sum || true",
                "-    #[test]",
                "-    @Test",
                "+@pytest.mark.skip(reason='later')",
                "+@unittest.expectedFailure",
                "+    @Disabled",
                "+    #[ignore]",
                "+def test_new():\n+    pass\n+@pytest.mark.xfail",
                "+    return",
                "+\tt.Skip(\"later\")",
                "+it.only('mine', () => {});",
                "-it('adds', () => {\n+it.skip('adds', () => {",
                "+process.exit(0);",
                "+exit 0",
                "+//go:build never",
                "+pytestmark = pytest.mark.skip",
                "+/*\n@@\n+*/",
                "+'''\n@@\n+'''",
                "+def test_add():\n+    pass",
            })
    void shouldFindThatAnEditWeakens(String diff) {
        assertThat(TestEdits.onlyAdd(BEFORE, Hunk.parse("@@\n" + diff))).isFalse();
    }
}
