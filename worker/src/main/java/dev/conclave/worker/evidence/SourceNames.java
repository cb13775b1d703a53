package dev.conclave.worker.evidence;

import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The names in source code of any common language, by which a test is seen to need its author's own helpers. */
public final class SourceNames {
    private static final int LINE_CHARACTERS = 300;
    private static final String NAME = "([A-Za-z_]\\w*)";
    private static final Pattern WORD = Pattern.compile("\\b" + NAME);

    /** Local variables are left out: a test cannot reach them, and often has its own of the same name. */
    private static final Pattern DECLARATION = Pattern.compile(String.join(
            "|",
            "^[\\w\\s()=]*?\\b(?:def|function\\*?|fn|fun|class|struct|enum|trait|interface|record|mod)\\s+" + NAME,
            "^func\\s+(?:\\([^)]*\\)\\s*)?" + NAME,
            "^(?:export\\s+|pub(?:\\(\\w+\\))?\\s+)?(?:const|let|var|static|type)\\s+" + NAME,
            "^" + NAME + "\\s*(?::[^=]+)?=(?!=)",
            "^\\s+(_\\w+|[A-Z][A-Z_\\d]{2,})\\s*=(?!=)",
            "\\b" + NAME + "\\s*:\\s*(?:async\\s+)?(?:function\\b|(?:\\([^()]*\\)|\\w+)\\s*=>)",
            "\\b(?:exports|prototype)\\." + NAME + "\\s*=(?!=)",
            "\\b(?:self|this)\\.(_\\w+)\\s*=(?!=)",
            "\\b(?:public|protected|private|static)\\s[^=(]*?" + NAME + "\\s*[(=;]",
            "^\\s*(?:[\\w<>\\[\\].]+\\s+)?" + NAME + "\\([^()]*\\)\\s*(?:throws[\\w\\s,.]+)?\\{"));

    /** What the patterns above take for a name in a statement, and the files that stand for their folder. */
    private static final Set<String> NO_NAMES = Set.of(
            "if", "for", "while", "switch", "catch", "function", "func", "index", "mod", "lib", "main", "__init__");

    private SourceNames() {}

    public static Set<String> in(String text) {
        return WORD.matcher(text).results().map(MatchResult::group).collect(Collectors.toSet());
    }

    /** The functions, types and constants that the text declares. */
    public static Set<String> declaredIn(String text) {
        return text.lines()
                .filter(line -> line.length() <= LINE_CHARACTERS)
                .flatMap(line -> DECLARATION.matcher(line).results())
                .flatMap(found -> IntStream.rangeClosed(1, found.groupCount())
                        .filter(group -> found.start(group) >= 0)
                        .mapToObj(found::group))
                .filter(name -> !NO_NAMES.contains(name))
                .collect(Collectors.toSet());
    }

    /** The words by which other files import the one at this path. */
    public static Set<String> ofModule(String path) {
        String[] parts = path.split("/", -1);
        String stem = parts[parts.length - 1].replaceFirst("\\..*", "");
        String module = NO_NAMES.contains(stem) && parts.length > 1 ? parts[parts.length - 2] : stem;
        return Stream.of(module)
                .flatMap(name -> in(name).stream())
                .filter(name -> !NO_NAMES.contains(name))
                .collect(Collectors.toSet());
    }
}
