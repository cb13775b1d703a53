package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/** The commands in {@code docs}, for tests that run them as they stand. */
final class Manual {
    private static final Pattern BLOCK = Pattern.compile("(?s)```sh\n(.*?)```");

    private Manual() {}

    /** The blocks of commands between that heading and the next. */
    static List<String> commands(String page, String heading) throws IOException {
        String text = Files.readString(TestTools.checkout().resolve("docs").resolve(page), UTF_8);
        String section = text.split("\n#+ " + heading + "\n", -1)[1].split("\n##+ ", -1)[0];
        return BLOCK.matcher(section).results().map(block -> block.group(1)).toList();
    }
}
