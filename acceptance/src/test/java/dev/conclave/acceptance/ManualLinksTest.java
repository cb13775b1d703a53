package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A reader can find every page, and every link leads somewhere. */
class ManualLinksTest {
    private static final Path DOCS = TestTools.checkout().resolve("docs");
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!\\w+:)([^)#\\s]*)(?:#([^)\\s]+))?\\)");

    static List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.walk(DOCS)) {
            return Stream.concat(Stream.of("README.md", "CONTRIBUTING.md").map(TestTools.checkout()::resolve), files)
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        }
    }

    @Test
    void shouldListEveryPageInTheContents() throws IOException {
        assertThat(DOCS.resolve("README.md"))
                .content()
                .contains(pages().stream()
                        .filter(page -> DOCS.equals(page.getParent().getParent()))
                        .map(page -> "(" + DOCS.relativize(page) + ")")
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("pages")
    void shouldLinkOnlyToFilesAndHeadingsThatExist(Path page) throws IOException {
        assertThat(LOCAL_LINK.matcher(Files.readString(page)).results()).allSatisfy(link -> {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (link.group(2) != null) {
                assertThat(anchorsOf(target)).as("the headings of %s", target).contains(link.group(2));
            }
        });
    }

    private static List<String> anchorsOf(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.matches("#+ .*"))
                .map(line -> line.replaceFirst("#+ ", "")
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
