package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.SetupException;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** One of the sandbox's own programs, run to its end for the worker's purposes. */
record Program(List<String> command, Path directory, Map<String, String> environment) {
    private static final int ERROR_BYTES = 4000;

    /** The program exited with an error. The message is what it printed. */
    static final class FailedException extends IOException {
        private static final long serialVersionUID = 1L;

        FailedException(String message) {
            super(message);
        }
    }

    private interface Pump {
        void run() throws IOException;
    }

    /** Neither stream is closed. */
    void run(InputStream input, OutputStream output) throws IOException, InterruptedException {
        Process process = start();
        var errors = new ByteArrayOutputStream();
        var fault = new AtomicReference<IOException>();
        try {
            List<Thread> pumps = List.of(
                    pump(() -> feed(input, process), process, fault),
                    pump(() -> process.getInputStream().transferTo(output), process, fault),
                    pump(() -> process.getErrorStream().transferTo(errors), process, fault));
            process.waitFor();
            for (Thread pump : pumps) {
                pump.join();
            }
        } finally {
            // Asked to stop, git removes its locks, which the salvage of a patch would otherwise meet.
            process.destroy();
            process.waitFor(1, TimeUnit.SECONDS);
        }
        IOException broken = fault.get();
        if (broken != null) {
            throw broken;
        }
        if (process.exitValue() != 0) {
            int length = Math.min(errors.size(), ERROR_BYTES);
            throw new FailedException(new String(errors.toByteArray(), errors.size() - length, length, UTF_8).strip());
        }
    }

    private Process start() {
        var builder = new ProcessBuilder(command).directory(new File(FileNames.text(directory)));
        builder.environment().clear();
        builder.environment().putAll(environment);
        try {
            return builder.start();
        } catch (IOException e) {
            throw new SetupException("This run needs " + command.getFirst()
                    + " in the sandbox, and it could not be started (" + e.getMessage()
                    + "). Install it, or name an image that has it with --image (sandbox.image).");
        }
    }

    private static void feed(InputStream input, Process process) throws IOException {
        byte[] buffer = new byte[64 * 1024];
        OutputStream pipe = process.getOutputStream();
        for (int length = input.read(buffer); ; length = input.read(buffer)) {
            try {
                if (length < 0) {
                    pipe.close();
                    return;
                }
                pipe.write(buffer, 0, length);
            } catch (IOException readsNoMore) {
                return; // Its exit status tells whether that is a fault.
            }
        }
    }

    private static Thread pump(Pump pump, Process process, AtomicReference<IOException> fault) {
        return Thread.ofPlatform().daemon().name("program-pipe").start(() -> {
            try {
                pump.run();
            } catch (IOException e) {
                fault.set(e);
                process.destroy();
            }
        });
    }
}
