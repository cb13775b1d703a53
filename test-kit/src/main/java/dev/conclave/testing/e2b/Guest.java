package dev.conclave.testing.e2b;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * What stands in for a micro-VM: a file system and a process table of its own, with this machine's programs. It shares
 * this machine's network, and its two users have one uid. As in a VM, a command's children outlive the command.
 */
final class Guest {
    private static final String PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

    /** Like a template's memory, it stops a process that nothing else does. */
    private static final long MOST_DATA = 2L << 30;

    private final Path root;
    private final CompletableFuture<Process> exit;
    private final ProcessHandle init;
    private final List<Process> commands = new ArrayList<>();

    /** The folders are shown at their own paths, so that a test can see what happens inside. */
    Guest(List<Path> shown) throws IOException {
        root = Files.createTempDirectory("conclave-e2b-");
        for (String folder : List.of("etc", "tmp", "root", "home/user")) {
            Files.createDirectories(root.resolve(folder));
        }
        Files.writeString(
                root.resolve("etc/passwd"), "root:x:0:0::/root:/bin/bash\nuser:x:0:0::/home/user:/bin/bash\n");
        Files.writeString(root.resolve("etc/group"), "root:x:0:\n");
        var line = new ArrayList<>(List.of("bwrap", "--unshare-user", "--uid", "0", "--gid", "0", "--unshare-pid"));
        line.addAll(List.of("--bind", root.toString(), "/", "--proc", "/proc", "--dev", "/dev"));
        for (String system : List.of("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives")) {
            line.addAll(List.of("--ro-bind-try", system, system));
        }
        shown.forEach(folder -> line.addAll(List.of("--bind", folder.toString(), folder.toString())));
        // It ends with its input, and so with this JVM.
        line.addAll(List.of("/bin/sh", "-c", "echo up; read -r _"));
        Process machine = clean(line).redirectErrorStream(true).start();
        exit = machine.onExit();
        String said = machine.inputReader().readLine();
        if (!"up".equals(said)) {
            throw new IOException("bubblewrap made no sandbox: " + said);
        }
        init = machine.children().findFirst().orElseThrow();
    }

    /** Where a path of the guest is on this machine. */
    Path file(String path) {
        return root.resolve(Path.of("/").relativize(Path.of(path).normalize()).toString());
    }

    synchronized Process run(List<String> command, String directory, Map<String, String> variables) throws IOException {
        var line = new ArrayList<>(List.of("nsenter", "--target", String.valueOf(init.pid())));
        line.addAll(List.of("--user", "--mount", "--pid", "--preserve-credentials"));
        line.addAll(List.of("setpriv", "--bounding-set=-all", "prlimit", "--data=" + MOST_DATA));
        line.addAll(List.of("env", "--default-signal", "--chdir", directory));
        line.addAll(command);
        ProcessBuilder builder = clean(line);
        builder.environment().putAll(variables);
        Process process = builder.start();
        process.getOutputStream().close();
        commands.add(process);
        return process;
    }

    /** Returns once none of its processes runs. */
    synchronized void freeze() throws IOException {
        for (List<ProcessHandle> running = running(); !running.isEmpty(); running = running()) {
            signal("STOP", running);
        }
    }

    /** Children first: an nsenter that sees its child stopped stops itself. */
    synchronized void thaw() throws IOException {
        signal("CONT", processes().reversed());
    }

    synchronized void destroy() throws IOException {
        init.destroyForcibly();
        thaw();
        exit.join();
        finish("sh", "-c", "chmod -R u+rwx \"$0\"; rm -rf \"$0\"", root.toString());
    }

    private List<ProcessHandle> processes() {
        return Stream.concat(commands.stream().map(Process::toHandle).filter(ProcessHandle::isAlive), Stream.of(init))
                .flatMap(top -> Stream.concat(Stream.of(top), top.descendants()))
                .toList();
    }

    private List<ProcessHandle> running() {
        return processes().stream().filter(Guest::runs).toList();
    }

    private static boolean runs(ProcessHandle process) {
        try {
            String stat = Files.readString(Path.of("/proc", String.valueOf(process.pid()), "stat"), ISO_8859_1);
            return "RS".indexOf(stat.charAt(stat.lastIndexOf(')') + 2)) >= 0;
        } catch (IOException ended) {
            return false;
        }
    }

    private static void signal(String name, List<ProcessHandle> processes) throws IOException {
        var line = new ArrayList<>(List.of("sh", "-c", "kill -" + name + " \"$@\"", "kill"));
        processes.forEach(process -> line.add(String.valueOf(process.pid())));
        finish(line.toArray(String[]::new));
    }

    private static void finish(String... line) throws IOException {
        clean(List.of(line))
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start()
                .onExit()
                .join();
    }

    private static ProcessBuilder clean(List<String> line) {
        var builder = new ProcessBuilder(line);
        builder.environment().clear();
        builder.environment().put("PATH", PATH);
        return builder;
    }
}
