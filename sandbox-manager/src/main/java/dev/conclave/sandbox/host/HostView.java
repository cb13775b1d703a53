package dev.conclave.sandbox.host;

import dev.conclave.kit.tokens.Tokens;
import dev.conclave.protocol.WorkerVariables;
import dev.conclave.sandbox.backend.HostAgentPrograms;
import dev.conclave.sandbox.backend.Layout;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.SearchPath;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a bubblewrap sandbox sees of the host, read-only and at the host's own paths, since scripts have those written
 * into them.
 *
 * @param shown files and folders
 * @param links symbolic links to make, each with its target
 * @param homes the folders of users, which are covered if they lie in one that is shown
 * @param path the sandbox's PATH
 */
record HostView(
        List<Path> shown,
        Map<Path, Path> links,
        List<Path> homes,
        HostAgentPrograms clis,
        String path,
        Map<String, String> variables) {
    private static final List<String> SYSTEM = List.of("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32");

    /**
     * What programs need to load, to find each other and to check certificates. Nothing here names the machine, and
     * none of it is a place for a password, as the settings of npm, pip, git, apt and Maven are.
     */
    private static final Pattern ETC = Pattern.compile("alternatives|ld\\.so\\.(cache|conf|conf\\.d)|os-release"
            + "|debian_version|localtime|timezone|protocols|services|mime\\.types|magic|fonts|terminfo"
            + "|ca-certificates|crypto-policies|java|java-?\\d+-openjdk|python3[.\\d]*|perl");

    private static final List<String> DEEPER_IN_ETC = List.of(
            "ssl/certs",
            "ssl/cert.pem",
            "ssl/openssl.cnf",
            "pki/ca-trust",
            "pki/java",
            "pki/tls/cert.pem",
            "pki/tls/certs",
            "pki/tls/openssl.cnf",
            "maven/m2.conf",
            "maven/logging");

    /** Where tools that were installed under {@code /usr} keep such settings. */
    private static final List<Path> SETTINGS = List.of(Path.of("/usr/etc"), Path.of("/usr/local/etc"));

    static HostView of(Machine machine) {
        var shown = new ArrayList<Path>();
        var links = new TreeMap<Path, Path>();
        for (String name : SYSTEM) {
            Path folder = Path.of(name);
            SearchPath.real(folder).ifPresent(real -> {
                if (real.startsWith("/usr") && !real.equals(folder)) {
                    links.put(folder, real);
                } else {
                    shown.add(folder);
                }
            });
        }
        Path etc = Path.of("/etc");
        Toolchains.children(etc).stream()
                .filter(entry -> ETC.matcher(entry.getFileName().toString()).matches())
                .forEach(shown::add);
        DEEPER_IN_ETC.stream().map(etc::resolve).filter(Files::exists).forEach(shown::add);

        List<Path> homes = homes(machine);
        SearchPath searchPath = machine.searchPath();
        var toolchains = new Toolchains(shown, homes, machine.offLimits().existing());
        searchPath.folders().forEach(toolchains::add);
        // A distribution's rustup is far from its home, and so may any be whose user has named one.
        Map<String, String> server = machine.environment();
        SearchPath.real(server.getOrDefault("RUSTUP_HOME", server.getOrDefault("HOME", "") + "/.rustup"))
                .filter(_ -> searchPath.find("rustup").isPresent())
                .ifPresent(toolchains::addRustupHome);
        shown.addAll(toolchains.paths());
        toolchains.links().forEach(links::putIfAbsent);

        HostAgentPrograms clis = HostAgentPrograms.on(searchPath);
        var variables = new HashMap<>(Layout.VARIABLES);
        variables.putAll(toolchains.variables());
        // Builds and their tests expect it. The server's own may name the Java that only Conclave runs on.
        searchPath
                .find("java")
                .flatMap(SearchPath::real)
                .map(java -> java.resolve("../..").normalize())
                .filter(jdk -> Files.exists(jdk.resolve("lib/modules")) || Files.exists(jdk.resolve("lib/rt.jar")))
                .map(jdk -> jdk.endsWith("jre") ? jdk.resolve("..").normalize() : jdk)
                .ifPresent(jdk -> variables.put("JAVA_HOME", jdk.toString()));
        variables.put(WorkerVariables.PRIVATE_FOLDERS, BubblewrapCommand.PRIVATE_FOLDERS);
        variables.put(WorkerVariables.PROGRAMS_ID, programsId(searchPath));
        String path = Stream.of(
                        clis.folders().stream(),
                        searchPath.folders().stream()
                                .filter(folder -> shown.stream()
                                        .anyMatch(part -> folder.startsWith(part) || folder.equals(part.getParent())))
                                .map(Path::toString),
                        Stream.of("/usr/bin", "/bin"))
                .flatMap(folders -> folders)
                .distinct()
                .collect(Collectors.joining(":"));
        return new HostView(shown, links, homes, clis, path, variables);
    }

    /** Stands for the host's programs: installing, upgrading or removing one changes the time of its folder. */
    static String programsId(SearchPath searchPath) {
        return Tokens.sha256(searchPath.folders().stream()
                .map(folder -> folder + " " + folder.toFile().lastModified())
                .collect(Collectors.joining("\n")));
    }

    /** What would be seen inside a folder that is shown, and must not be. */
    List<Path> covered(List<Path> offLimits) {
        return Stream.of(offLimits, homes, SETTINGS)
                .flatMap(List::stream)
                .filter(hidden -> Files.exists(hidden, LinkOption.NOFOLLOW_LINKS) && !Files.isSymbolicLink(hidden))
                .filter(hidden ->
                        shown.stream().anyMatch(folder -> hidden.startsWith(folder) && !hidden.equals(folder)))
                .toList();
    }

    private static List<Path> homes(Machine machine) {
        Stream<Path> own = Stream.of(machine.environment().getOrDefault("HOME", "/"))
                .flatMap(home -> SearchPath.real(home).stream())
                // Some service accounts have a system folder for a home.
                .filter(home -> home.getNameCount() > 0 && !(home.startsWith("/usr") && home.getNameCount() <= 2));
        return Stream.of(own, Stream.of(Path.of("/root")), Toolchains.children(Path.of("/home")).stream())
                .flatMap(paths -> paths)
                .flatMap(home -> SearchPath.real(home).stream())
                .distinct()
                .toList();
    }
}
