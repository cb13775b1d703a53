package dev.conclave.sandbox.backend;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.drivers.AgentProgram;
import dev.conclave.protocol.drivers.AgentProgram.NativeBuild;
import dev.conclave.protocol.drivers.DriverCatalog;
import dev.conclave.protocol.drivers.DriverDescriptor;
import dev.conclave.schemas.Mount;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The native builds behind the agents' commands on the server's PATH. They need no Node, so they run in any glibc image.
 *
 * @param mounts read-only, from the server's files to their places in a sandbox
 * @param folders what to add to the sandbox's PATH
 */
public record HostAgentPrograms(List<Mount> mounts, List<String> folders) {
    private static final byte[] ELF = {0x7f, 'E', 'L', 'F'};
    private static final boolean ARM = "aarch64".equals(System.getProperty("os.arch"));

    public static HostAgentPrograms on(SearchPath path) {
        var mounts = new ArrayList<Mount>();
        var folders = new ArrayList<String>();
        for (DriverDescriptor driver : DriverCatalog.ALL) {
            AgentProgram program = driver.program();
            NativeBuild build = program == null ? null : program.build();
            if (program == null || build == null) {
                continue;
            }
            Path place = Path.of(Layout.CLIS, program.command());
            List<Mount> found = path.find(program.command())
                    .flatMap(SearchPath::real)
                    .map(command -> isNative(command) ? files(command, build, place) : npmFolder(command, build, place))
                    .orElse(List.of());
            if (!found.isEmpty()) {
                mounts.addAll(found);
                folders.add(
                        requireNonNull(place.resolve(build.file()).getParent()).toString());
            }
        }
        return new HostAgentPrograms(mounts, folders);
    }

    /** Its folder may hold anything else, so only the program and its companions are lent. */
    private static List<Mount> files(Path command, NativeBuild build, Path place) {
        Path target = place.resolve(build.file());
        return Stream.concat(
                        Stream.of(mount(command, target)),
                        build.companions().stream()
                                .filter(name -> isNative(command.resolveSibling(name)))
                                .map(name -> mount(command.resolveSibling(name), target.resolveSibling(name))))
                .toList();
    }

    /** Looks the package up as Node does, since npm nests a dependency or hoists it as it sees fit. */
    private static List<Mount> npmFolder(Path script, NativeBuild build, Path place) {
        String name =
                build.folder().replace("{cpu}", ARM ? "arm64" : "x64").replace("{machine}", ARM ? "aarch64" : "x86_64");
        for (Path folder = script.getParent(); folder != null; folder = folder.getParent()) {
            Path candidate = folder.resolve("node_modules").resolve(name);
            if (isNative(candidate.resolve(build.file()))) {
                return SearchPath.real(candidate).map(real -> mount(real, place)).stream()
                        .toList();
            }
        }
        return List.of();
    }

    private static boolean isNative(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return Arrays.equals(in.readNBytes(ELF.length), ELF);
        } catch (IOException e) {
            return false;
        }
    }

    private static Mount mount(Path source, Path target) {
        return Mount.newBuilder()
                .setSource(source.toString())
                .setTarget(target.toString())
                .setReadOnly(true)
                .build();
    }
}
