package dev.conclave.acceptance;

/**
 * A published project, and the shell commands that work on it. Its code is downloaded when a test runs.
 *
 * @param unpack turns the file {@code source} into the folder {@code project}
 * @param setup installs its dependencies from the mirror, whose address stands for {@code MIRROR}
 * @param suite installs and runs its whole suite outside Conclave, as its owner would. It too may name the mirror
 */
record ThirdPartyProject(
        String url, String sha256, String unpack, String setup, String check, String suite, Bug bug, Feature feature) {

    /** A fault that is put into {@code file}, and which {@code failingTests} notices. The texts are sed's. */
    record Bug(String file, String right, String broken, String stillBroken, String failingTests) {
        String replace(String from, String to) {
            return "sed -i 's/%s/%s/' %s && ! git diff --quiet".formatted(from, to, file);
        }
    }

    /**
     * A new function that counts words. The naive one is shorter, and miscounts where spaces are doubled.
     *
     * @param code adds the function, given its expression
     * @param test adds a test to an existing file of tests, given a text of two words
     */
    record Feature(String code, String right, String naive, String test) {
        String add(String expression, String twoWords) {
            return code.replace("EXPRESSION", expression) + test.replace("TEXT", twoWords);
        }
    }

    private static final String MAVEN_MIRROR = """
            echo '<settings><mirrors><mirror><id>central</id><mirrorOf>*</mirrorOf>
            <url>MIRROR/repo.maven.apache.org/maven2</url></mirror></mirrors></settings>' >~/mirror.xml
            """;

    /** The npm package shell-quote, by James Halliday, under the MIT licence. */
    static final ThirdPartyProject NPM = new ThirdPartyProject(
            "https://registry.npmjs.org/shell-quote/-/shell-quote-1.7.3.tgz",
            "568d0eddf164f1c4eb1b3a0024d5d4b2069c0ee657ee976315b08689ad0d204b",
            """
            tar --no-same-owner -xf source && mv package project && cd project && echo node_modules >.gitignore
            npm install --package-lock-only --omit-lockfile-registry-resolved --no-audit""",
            "npm ci --no-audit --no-update-notifier --registry MIRROR/registry.npmjs.org/",
            "npm test",
            "npm ci --no-audit && npm test",
            new Bug(
                    "index.js",
                    "String(s)\\.replace",
                    "String(s).toUpperCase().replace",
                    "String(s).toLowerCase().replace",
                    "test/quote.js"),
            new Feature("""
                    cat >>index.js <<'END'

                    exports.countWords = function (text) {
                        return EXPRESSION;
                    };
                    END
                    """, "text.split(' ')\n        .filter(Boolean).length", "text.split(' ').length", """
                    cat >>test/parse.js <<'END'

                    test('counts words', function (t) {
                        t.equal(require('../').countWords('TEXT'), 2);
                        t.end();
                    });
                    END
                    """));

    /** The Python package cachetools, by Thomas Kemmer, under the MIT licence. */
    static final ThirdPartyProject PIP = new ThirdPartyProject(
            "https://files.pythonhosted.org/packages/c3/38/a0f315319737ecf45b4319a8cd1f3a908e29d9277b46942263292115eee7/cachetools-5.5.0.tar.gz",
            "2cc24fb4cbe39633fb7badd9db9ca6295d766d9c2995f245725a46715d050f2a",
            "tar --no-same-owner -xf source && mv cachetools-* project && printf '.venv\\n__pycache__\\n*.egg-info\\n' >project/.gitignore",
            "python3 -m venv .venv && .venv/bin/pip install -e . pytest --index-url MIRROR/pypi.org/simple --trusted-host "
                    + RegistryMirror.HOST,
            ".venv/bin/python -m pytest -q",
            "python3 -m venv .venv && .venv/bin/pip install -e . pytest && .venv/bin/python -m pytest -q",
            new Bug(
                    "src/cachetools/keys.py",
                    "type(v) for v in args",
                    "object for v in args",
                    "None for v in args",
                    "tests/test_keys.py"),
            new Feature("""
                    cat >>src/cachetools/keys.py <<'END'


                    def count_words(text):
                        return EXPRESSION
                    END
                    """, "len(\n        text.split())", "len(text.split(' '))", """
                    cat >>tests/test_keys.py <<'END'


                    def test_count_words():
                        assert cachetools.keys.count_words("TEXT") == 2
                    END
                    """));

    /** Codehaus Plexus Interpolation, under the Apache licence. */
    static final ThirdPartyProject MAVEN = new ThirdPartyProject(
            "https://repo.maven.apache.org/maven2/org/codehaus/plexus/plexus-interpolation/1.27/plexus-interpolation-1.27-source-release.zip",
            "090cbda6ab6ca8ed3477e0485925dca7e0965d99d858aa7bc37007ece026ebad",
            "unzip -q source && mv plexus-* project",
            MAVEN_MIRROR + "mvn -B -q -gs ~/mirror.xml test -Dmaven.test.failure.ignore",
            "MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -B -o test",
            "HOME=$PWD/..\n" + MAVEN_MIRROR + "mvn -B -q -gs ~/mirror.xml -Dmaven.repo.local=$HOME/m2 test",
            new Bug(
                    "src/main/java/org/codehaus/plexus/interpolation/util/StringUtils.java",
                    "data, 1, data",
                    "data, 0, data",
                    "data, data.length(), data",
                    "src/test/java/org/codehaus/plexus/interpolation/util/StringUtilsTest.java"),
            new Feature(
                    """
                    file=src/main/java/org/codehaus/plexus/interpolation/util/StringUtils.java
                    sed -i '$d' $file; cat >>$file <<'END'

                        public static int countWords(String text) {
                            return EXPRESSION;
                        }
                    }
                    END
                    """,
                    "count(text.trim());\n    }\n\n    private static int count(String text) {\n        return text.split(\" +\").length",
                    "text.split(\" \").length",
                    """
                    file=src/test/java/org/codehaus/plexus/interpolation/util/StringUtilsTest.java
                    sed -i '$d' $file; cat >>$file <<'END'

                        @Test
                        public void testCountWords() {
                            assertEquals(2, StringUtils.countWords("TEXT"));
                        }
                    }
                    END
                    """));

    /** The Go module gosimple/slug, by Dobrosław Żybort, under the Mozilla Public Licence. */
    static final ThirdPartyProject GO = new ThirdPartyProject(
            "https://proxy.golang.org/github.com/gosimple/slug/@v/v1.14.0.zip",
            "aebc819040aecc607ace51923ecb4ced4297d19ce2ff7fce1d760845bff62025",
            "unzip -q source && mv github.com/gosimple/slug@* project",
            "GOPROXY=MIRROR/proxy.golang.org go test -run=none ./...",
            "go test ./...",
            "go test ./...",
            new Bug("slug.go", "return text\\[:i\\]", "return text[:i+1]", "return text[i:]", "slug_test.go"),
            new Feature("""
                    cat >>slug.go <<'END'

                    func CountWords(text string) int {
                        return EXPRESSION
                    }
                    END
                    """, "len(\n        strings.Fields(text))", "len(strings.Split(text, \" \"))", """
                    cat >>slug_test.go <<'END'

                    func TestCountWords(t *testing.T) {
                        if CountWords("TEXT") != 2 {
                            t.Fail()
                        }
                    }
                    END
                    """));
}
