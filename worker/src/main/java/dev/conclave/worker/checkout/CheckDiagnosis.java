package dev.conclave.worker.checkout;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Why a check failed on the untouched base, where the end of its output shows a fault of the run rather than of the code.
 *
 * <p>A wrong "hopeless" refuses work that could be done, so each rule matches a tool's own words at the start of a line,
 * and none counts once any test has passed. A test that imports a module which the agents are to write is no such fault.
 *
 * @param advice what is wrong, and the option that mends it
 * @param hopeless whether no patch can make the check pass
 */
record CheckDiagnosis(String advice, boolean hopeless) {
    /** What the rules need to know of the workspace. */
    interface Project {
        /** The other folders with a file of that name, relative to the root; a few of them, the shallowest first. */
        List<String> foldersWith(String manifest);

        /** Whether a manifest of the project lists that package among its dependencies. */
        boolean dependsOn(String name);

        /** Whether that is a Python package of the project, in a {@code src} folder, where Python does not look. */
        boolean hasUninstalledPackage(String name);
    }

    /** A build tool's complaint that it has nothing to run here, and the file that would tell it. */
    private record WrongPlace(String manifest, Pattern complaint) {}

    private static final List<WrongPlace> WRONG_PLACES = List.of(
            new WrongPlace("package.json", lines("""
                    npm (ERR!|error) (Missing script|missing script): .*
                    npm (ERR!|error) (enoent )?.*(Could not read|ENOENT.*open).*package\\.json.*
                    Error: no test specified
                    error (Couldn't find a package\\.json|Command ".*" not found).*
                    Usage Error: (Couldn't find a script named|No project found in).*
                    .?ERR_PNPM_(NO_SCRIPT|NO_IMPORTER_MANIFEST_FOUND|NO_PKG_MANIFEST).*
                    error: Script not found .*""")),
            new WrongPlace("Makefile", lines("""
                    g?make: \\*\\*\\* (No rule to make target [`'][^']*'|No targets specified and no makefile found)\\. +Stop\\.""")),
            new WrongPlace("pom.xml", lines("\\[ERROR] .*there is no POM in this directory.*")),
            new WrongPlace("build.gradle", lines("""
                    Directory '.*' does not contain a Gradle build\\.
                    Task '.*' not found in root project .*""")),
            new WrongPlace("go.mod", lines("""
                    go: (go\\.mod file not found|cannot find main module).*
                    (go: )?pattern .*: directory prefix .* does not contain (main module|modules listed in go\\.work).*""")),
            new WrongPlace("Cargo.toml", lines("error: could not find `Cargo\\.toml` in .*")),
            new WrongPlace("Gemfile", lines("Could not locate Gemfile.*")));

    private static final Pattern MISSING_DEPENDENCY = lines("""
            \\S*python[\\d.]*: No module named '?(pytest|nose2?|tox|nox|coverage)'?
            g?make(\\[\\d+])?: \\*\\*\\* \\[.*] Error 127
            \\[ERROR] .*(Could not resolve dependencies|could not be resolved|Non-resolvable (parent|import) POM).*
            > Could not resolve all (files|dependencies|artifacts) for configuration .*
            .*: module lookup disabled by GOPROXY=off
            error: (no matching package named|failed to download) `.*
            Usage Error: Couldn't find the node_modules state file.*
            .*Could not find .* in locally installed gems.*""");

    private static final Pattern MISSING_NODE_PACKAGE =
            Pattern.compile("Cannot find (?:module|package) '((?:@[\\w.-]+/)?\\w[\\w.-]*)[^']*'");
    private static final Pattern MISSING_PYTHON_MODULE =
            Pattern.compile("ModuleNotFoundError: No module named '(\\w+)'");

    private static final Pattern NO_TESTS = lines("""
            (=+ )?no tests ran in [\\d.]+ ?s.*
            NO TESTS RAN.*
            No tests found, exiting with code 1
            No test files found, exiting with code 1
            Error: No test files found.*
            \\[ERROR] .*No tests (were executed|to run|matching pattern).*""");

    private static final Pattern NO_SERVER = Pattern.compile("ECONNREFUSED|[Cc]onnection (to \\S+ )?refused"
            + "|Is the server running|Can't connect to (local )?(MySQL )?server");
    private static final Pattern NO_ENV_FILE = Pattern.compile(
            "(?im)^(?=.*(no such file|ENOENT|not found|cannot open|can't open)).*?(?<![\\w.])(\\.env[\\w.]*)");

    private static final Pattern A_TEST_PASSED = Pattern.compile(
            "(?m)\\b[1-9]\\d* (passed|passing)\\b|^[#ℹ] pass [1-9]|^ok\\s|^PASS\\b|Tests run: [1-9]|^Ran [1-9]\\d* tests? in"
                    + "(?=[^\\n]*\\s+OK)");
    private static final Pattern COLOUR = Pattern.compile("\\e\\[[0-9;]*m");
    private static final int NOT_EXECUTABLE = 126;

    /** @param testsAreProtected whether the check will run without any test that an agent adds */
    static Optional<CheckDiagnosis> of(int status, String printed, boolean testsAreProtected, Project project) {
        String output = COLOUR.matcher(printed).replaceAll("");
        return noTestRan(status, output, testsAreProtected, project)
                .map(advice -> new CheckDiagnosis(
                        advice, !A_TEST_PASSED.matcher(output).find()))
                .or(() -> lacksSurroundings(output).map(advice -> new CheckDiagnosis(advice, false)));
    }

    private static Optional<String> noTestRan(int status, String output, boolean testsAreProtected, Project project) {
        for (WrongPlace place : WRONG_PLACES) {
            if (place.complaint().matcher(output).find()) {
                List<String> folders = project.foldersWith(place.manifest());
                return Optional.of("It finds nothing to run in this folder. "
                        + (folders.isEmpty()
                                ? "Correct --check (synthesis.check), or name its folder with --dir (repository.directory)."
                                : "Name its folder with --dir (repository.directory), or correct --check. There is a "
                                        + place.manifest() + " in " + String.join(", ", folders) + "."));
            }
        }
        if (status == NOT_EXECUTABLE) {
            return Optional.of("Its program cannot be executed. Commit it with 'chmod +x', or put 'sh' before it in"
                    + " --check (synthesis.check).");
        }
        Optional<String> missing = Stream.concat(
                        namesIn(MISSING_NODE_PACKAGE, output).filter(project::dependsOn),
                        namesIn(MISSING_PYTHON_MODULE, output)
                                .filter(name -> project.dependsOn(name) || project.hasUninstalledPackage(name)))
                .findFirst();
        if (missing.isPresent() || MISSING_DEPENDENCY.matcher(output).find()) {
            return Optional.of(missing.map(name -> "The package " + name).orElse("Something that it needs")
                    + " is not installed. Install it with --setup (setup), and allow the registry with --allow"
                    + " (network.allow).");
        }
        return testsAreProtected && NO_TESTS.matcher(output).find()
                ? Optional.of(
                        "It finds no test, and is first run without those that agents add. Correct --check or --dir"
                                + " (repository.directory). If the agents are to write the first tests, set synthesis.protect to [].")
                : Optional.empty();
    }

    /** The tests may well be meant to fail like this, so it is only a hint. */
    private static Optional<String> lacksSurroundings(String output) {
        Matcher file = NO_ENV_FILE.matcher(output);
        if (file.find()) {
            return Optional.of("If git ignores " + file.group(2) + ", send it with --include (repository.include).");
        }
        return NO_SERVER.matcher(output).find()
                ? Optional.of("If it needs a server, start that with --start (start): what --setup starts is not kept.")
                : Optional.empty();
    }

    private static Stream<String> namesIn(Pattern complaint, String output) {
        return complaint.matcher(output).results().map(found -> found.group(1).toLowerCase(Locale.ROOT));
    }

    /** Matches a whole line that fits any of these. */
    private static Pattern lines(String alternatives) {
        return Pattern.compile("(?m)^\\s*(?:" + alternatives.replace('\n', '|') + ")\\s*$");
    }
}
