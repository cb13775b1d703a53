package dev.conclave.worker.evidence;

import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** Gathers the tests of one run from JUnit XML files. It streams, since a report holds all that the tests printed. */
public final class JUnitReader {
    static final int MAX_TESTS = 200_000;

    private static final int NAME_CHARACTERS = 200;
    private static final int FAILURE_CHARACTERS = 4000;
    private static final int EXPLAINED_FAILURES = 1000;

    /** A file is not well-formed XML, or the report is past its limit. */
    public static final class UnreadableException extends Exception {
        private static final long serialVersionUID = 1L;

        UnreadableException(String message) {
            super(message);
        }
    }

    private final XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    private final Set<String> passed = new LinkedHashSet<>();
    private final Map<String, String> failures = new LinkedHashMap<>();
    private final Set<String> flaky = new LinkedHashSet<>();

    public JUnitReader() {
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        factory.setProperty(XMLInputFactory.IS_NAMESPACE_AWARE, false);
        // Each "&lt;" counts towards these, and a stack trace has many. With no DTD, no entity can expand.
        factory.setProperty("jdk.xml.maxGeneralEntitySizeLimit", 0);
        factory.setProperty("jdk.xml.totalEntitySizeLimit", 0);
        factory.setProperty("jdk.xml.cdataChunkSize", 1 << 16);
    }

    /** Adds the tests of one file. XML of another kind has none. */
    public void read(InputStream file) throws IOException, UnreadableException {
        try {
            XMLStreamReader xml = factory.createXMLStreamReader(tidied(file));
            Deque<String> suites = new ArrayDeque<>();
            while (xml.hasNext()) {
                int event = xml.next();
                if (event == XMLStreamConstants.START_ELEMENT && is(xml, "testsuite")) {
                    suites.push(attribute(xml, "name"));
                } else if (event == XMLStreamConstants.END_ELEMENT && is(xml, "testsuite")) {
                    suites.pop();
                } else if (event == XMLStreamConstants.START_ELEMENT && is(xml, "testcase")) {
                    readCase(xml, Objects.requireNonNullElse(suites.peek(), ""));
                }
            }
        } catch (XMLStreamException e) {
            throw new UnreadableException("it is not well-formed XML ("
                    + String.valueOf(e.getMessage()).replace('\n', ' ') + ")");
        }
    }

    /** Where two tests have one name, it has passed only if both have. */
    public TestResults results() {
        passed.removeAll(failures.keySet());
        flaky.retainAll(passed);
        return new TestResults(passed, failures, flaky);
    }

    private void readCase(XMLStreamReader xml, String suite) throws XMLStreamException, UnreadableException {
        if (passed.size() + failures.size() >= MAX_TESTS) {
            throw new UnreadableException("the report has more than " + MAX_TESTS + " tests");
        }
        String name = nameOf(attribute(xml, "classname"), attribute(xml, "name"), suite);
        var said = new StringBuilder();
        boolean failed = false;
        boolean skipped = false;
        boolean inFailure = false;
        for (int depth = 1; depth > 0; ) {
            int event = xml.next();
            if (event == XMLStreamConstants.START_ELEMENT && ++depth == 2) {
                inFailure = is(xml, "failure") || is(xml, "error");
                failed |= inFailure;
                skipped |= is(xml, "skipped");
                if (inFailure) {
                    keep(attribute(xml, "message") + "\n", said);
                } else if (is(xml, "flakyFailure") || is(xml, "flakyError")) {
                    flaky.add(name);
                }
            } else if (event == XMLStreamConstants.END_ELEMENT) {
                inFailure &= --depth > 1;
            } else if (inFailure && xml.hasText()) {
                keep(xml.getText(), said);
            }
        }
        if (failed) {
            failures.put(
                    name, failures.size() < EXPLAINED_FAILURES ? said.toString().strip() : "");
        } else if (!skipped) {
            passed.add(name);
        }
    }

    /** Jest repeats the name as the class, and Node's own runner gives every test the class "test". */
    private static String nameOf(String className, String test, String suite) {
        String group = className.isEmpty() || className.equals("test") ? suite : className;
        String name = group.isEmpty() || test.isEmpty() || group.equals(test) ? test : group + "." + test;
        String line = (name.isEmpty() ? group : name).replaceAll("[\\p{Cntrl}\\s]+", " ");
        return line.length() <= NAME_CHARACTERS
                ? line
                : line.substring(0, line.offsetByCodePoints(NAME_CHARACTERS - 10, -1)) + "…"
                        + Integer.toHexString(line.hashCode());
    }

    private static void keep(String text, StringBuilder said) {
        said.append(text, 0, Math.min(text.length(), FAILURE_CHARACTERS - said.length()));
    }

    private static boolean is(XMLStreamReader xml, String element) {
        return xml.getLocalName().equals(element);
    }

    private static String attribute(XMLStreamReader xml, String name) {
        return Objects.requireNonNullElse(xml.getAttributeValue(null, name), "").strip();
    }

    /** Without blank lines before the declaration, and without the colour codes that some runners copy into a report. */
    private static InputStream tidied(InputStream file) throws IOException {
        var buffered = new BufferedInputStream(file);
        int first;
        do {
            buffered.mark(1);
            first = buffered.read();
        } while (first == ' ' || first == '\t' || first == '\r' || first == '\n');
        buffered.reset();
        boolean isUtf16 = first == 0xFE || first == 0xFF;
        return isUtf16 ? buffered : new ControlBlanker(buffered);
    }

    private static final class ControlBlanker extends FilterInputStream {
        ControlBlanker(InputStream source) {
            super(source);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int count = super.read(bytes, offset, length);
            for (int i = offset; i < offset + count; i++) {
                if (bytes[i] > 0 && bytes[i] < ' ' && bytes[i] != '\n') {
                    bytes[i] = ' ';
                }
            }
            return count;
        }
    }
}
