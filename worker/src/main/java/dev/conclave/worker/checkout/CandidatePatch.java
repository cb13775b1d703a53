package dev.conclave.worker.checkout;

import dev.conclave.worker.evidence.Hunk;
import dev.conclave.worker.evidence.RustSource;
import dev.conclave.worker.evidence.SourceNames;
import dev.conclave.worker.evidence.TestEdits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One candidate's patch, sorted into its code and its tests, so that its code can be combined with anyone's tests. In each
 * list of changes that it gives, a later one displaces an earlier one.
 */
final class CandidatePatch {
    private static final int FILES_SEARCHED = 100;

    /** A source file in which the tests have changed. */
    private record InlineTests(Change change, RustSource before, RustSource after) {}

    private final FileVersions versions;
    private final PatchRepository patches;
    private final List<Change> changes;
    private final Set<Change> withheld = new LinkedHashSet<>();
    private final Set<Change> testFiles = new LinkedHashSet<>();
    private final Map<String, Change> code = new LinkedHashMap<>();
    private final Map<String, InlineTests> inline = new LinkedHashMap<>();
    private boolean filesHaveTests;
    private @Nullable Set<String> namesInCode;

    private CandidatePatch(PatchRepository patches, List<Change> changes) {
        this.patches = patches;
        this.changes = changes;
        versions = new FileVersions(patches.git());
    }

    static CandidatePatch read(PatchRepository patches, Path file, PathPatterns protect)
            throws IOException, InterruptedException {
        var patch = new CandidatePatch(patches, patches.changesOf(file));
        for (Change change : patch.changes) {
            patch.sort(change, protect.match(change.name()));
        }
        return patch;
    }

    /** The whole patch, as a user would apply it. */
    List<Change> changes() {
        return changes;
    }

    boolean withholds(Change change) {
        return withheld.contains(change);
    }

    boolean hasTests() {
        return filesHaveTests
                || inline.values().stream()
                        .anyMatch(file -> !file.after().tests().isEmpty());
    }

    /** Whether all its tests are in new files, which a check that names its files does not run. */
    boolean hasOnlyNewTestFiles() {
        return inline.isEmpty() && testFiles.stream().allMatch(Change::isNew);
    }

    /** Whether some of its tests are there even when the protected paths are as in the base. */
    boolean hasUnprotectedTests() {
        return !inline.isEmpty() || !withheld.containsAll(testFiles);
    }

    /** The patch with the protected paths as in the base. */
    List<Change> withoutProtected() throws IOException, InterruptedException {
        var shown = new ArrayList<>(changes);
        var absent = new HashSet<String>();
        withheld.stream()
                .filter(Change::isNew)
                .forEach(file -> absent.add(file.name().replaceAll(".*/|\\..*", "")));
        for (InlineTests file : inline.values()) {
            // A file that declares "mod tests;" would not compile without the new tests.rs.
            if (absent.stream().anyMatch(name -> file.after().tests().contains("mod " + name + ";"))) {
                shown.add(rewritten(
                        file.change(), file.after().withTests(file.before().tests())));
            }
        }
        // Undone last, so that a withheld file also displaces a link that has taken the place of its folder.
        withheld.forEach(change -> shown.add(change.undone()));
        return shown;
    }

    /** This code with the rival's tests in place of its own. Empty where they are inside a file that this code lacks. */
    Optional<List<Change>> withTestsOf(CandidatePatch rival) throws IOException, InterruptedException {
        List<Change> shown = withoutProtected();
        testFiles.forEach(change -> shown.add(change.undone()));
        for (InlineTests own : inline.values()) {
            shown.add(rewritten(own.change(), own.after().withTests(own.before().tests())));
        }
        for (InlineTests theirs : rival.inline.values()) {
            Change mine = code.get(theirs.change().path());
            String version = mine == null ? theirs.change().before() : mine.after();
            if (!FileVersions.isPlainFile(version)) {
                return Optional.empty();
            }
            RustSource source = RustSource.of(versions.text(version));
            shown.add(rewritten(theirs.change(), source.withTests(theirs.after().tests())));
        }
        shown.addAll(rival.testFiles);
        return Optional.of(shown);
    }

    /** The protected files that were there before, and to which it does more than add tests. */
    List<Change> alteredProtected() throws IOException, InterruptedException {
        var altered = new ArrayList<Change>();
        for (Change change : withheld) {
            if (patches.isLeftover(change.path()) || !(change.isNew() || onlyAddsTests(change))) {
                altered.add(change);
            }
        }
        return altered;
    }

    /** The source files in which it does more to the tests than add to them. */
    List<Change> alteredInlineTests() throws IOException, InterruptedException {
        var altered = new ArrayList<Change>();
        for (InlineTests file : inline.values()) {
            String before = file.before().tests();
            if (!before.isEmpty()
                    && !TestEdits.onlyAdd(
                            before, versions.hunks(before, file.after().tests()))) {
                altered.add(file.change());
            }
        }
        return altered;
    }

    long linesOutsideTests() throws IOException, InterruptedException {
        long lines = 0;
        for (Change change : code.values()) {
            InlineTests file = inline.get(change.path());
            lines += file == null
                    ? change.added() + change.removed()
                    : versions
                            .hunks(
                                    file.before().code().strip() + "\n",
                                    file.after().code().strip() + "\n")
                            .stream()
                            .mapToLong(Hunk::size)
                            .sum();
        }
        return lines;
    }

    /** The names that this patch's code brings and its tests use, and that the other's code does not have. */
    Set<String> namesMissingFrom(CandidatePatch other) throws IOException, InterruptedException {
        var used = new HashSet<String>();
        for (Change file : firstFew(testFiles.stream())) {
            versions.hunks(file).forEach(hunk -> used.addAll(SourceNames.in(String.join("\n", hunk.added()))));
        }
        for (InlineTests file : inline.values()) {
            used.addAll(SourceNames.in(file.after().tests()));
            if (file.change().isNew()) {
                used.addAll(SourceNames.ofModule(file.change().name()));
            }
        }
        var missing = new TreeSet<String>();
        for (Change file : firstFew(code.values().stream())) {
            var brought = new HashSet<>(SourceNames.declaredIn(codeIn(file, file.after())));
            if (file.isNew()) {
                brought.addAll(SourceNames.ofModule(file.name()));
            }
            if (!Collections.disjoint(brought, used)) {
                brought.removeAll(SourceNames.in(codeIn(file, file.before())));
                missing.addAll(brought);
            }
        }
        missing.retainAll(used);
        if (!missing.isEmpty()) {
            missing.removeAll(other.namesInCode());
        }
        return missing;
    }

    private Set<String> namesInCode() throws IOException, InterruptedException {
        if (namesInCode == null) {
            var names = new HashSet<String>();
            for (Change file : firstFew(code.values().stream())) {
                names.addAll(SourceNames.declaredIn(codeIn(file, file.after())));
                names.addAll(SourceNames.ofModule(file.name()));
            }
            namesInCode = names;
        }
        return namesInCode;
    }

    private String codeIn(Change file, String version) throws IOException, InterruptedException {
        String text = versions.text(version);
        return RustSource.isRust(file.path()) ? RustSource.of(text).code() : text;
    }

    private void sort(Change change, boolean isProtected) throws IOException, InterruptedException {
        if (patches.isLeftover(change.path())) {
            withheld.add(change);
            return;
        }
        if (isProtected) {
            withheld.add(change);
        }
        if (PathPatterns.TESTS.match(change.name())
                || (isProtected && TestEdits.addAssertions(versions.hunks(change)))) {
            testFiles.add(change);
            filesHaveTests = filesHaveTests || bringsTests(change);
        } else if (!isProtected) {
            code.put(change.path(), change);
            noteInlineTests(change);
        }
    }

    /** A test that was gutted passes for everyone, and so would be false evidence for every rival. */
    private boolean bringsTests(Change file) throws IOException, InterruptedException {
        return file.added() > 0
                && (file.isNew() || TestEdits.addAssertions(versions.hunks(file)) || onlyAddsTests(file));
    }

    private void noteInlineTests(Change change) throws IOException, InterruptedException {
        if (RustSource.isRust(change.path()) && FileVersions.isPlainFile(change.after())) {
            RustSource before = RustSource.of(versions.text(change.before()));
            RustSource after = RustSource.of(versions.text(change.after()));
            if (!before.tests().strip().equals(after.tests().strip())) {
                inline.put(change.path(), new InlineTests(change, before, after));
            }
        }
    }

    private boolean onlyAddsTests(Change change) throws IOException, InterruptedException {
        if (!testFiles.contains(change)
                || !FileVersions.isPlainFile(change.after())
                || !FileVersions.modeOf(change.before()).equals(FileVersions.modeOf(change.after()))) {
            return false;
        }
        String before = versions.text(change.before());
        return before.indexOf('\0') < 0 && TestEdits.onlyAdd(before, versions.hunks(change));
    }

    private Change rewritten(Change file, String text) throws IOException, InterruptedException {
        return new Change(file.path(), file.before(), versions.store(text), 0, 0);
    }

    private static List<Change> firstFew(Stream<Change> files) {
        return files.limit(FILES_SEARCHED).toList();
    }
}
