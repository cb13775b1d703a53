package dev.conclave.worker.inputs;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.WorkerNames;
import dev.conclave.worker.agent.ConversationFiles;
import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.OutputFile;
import dev.conclave.worker.agent.Session;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** The artifact in which an agent's conversation travels from one sandbox to that of a follow-up. */
public final class ConversationArchive {
    /** An agent can put anything into its artifact. Real conversations stay far below these. */
    private static final long MOST_BYTES = 512L << 20;

    private static final int MOST_FILES = 1000;

    private ConversationArchive() {}

    /** Empty if the driver keeps no conversation. One that cannot be kept costs the agent only a note. */
    public static Optional<OutputFile> pack(Driver driver, Session session, long room) {
        try {
            Path folder = session.scratch().resolve("conversation");
            driver.saveConversation(session, folder);
            List<Path> files = ConversationFiles.in(folder);
            if (files.isEmpty()) {
                return Optional.empty();
            }
            Path archive = session.scratch().resolve(WorkerNames.TRANSCRIPT);
            try (var zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(archive)))) {
                for (Path file : files) {
                    zip.putNextEntry(new ZipEntry(folder.relativize(file).toString()));
                    Files.copy(file, zip);
                }
            }
            if (Files.size(archive) > room) {
                throw new IOException("the other artifacts leave no room for it");
            }
            return Optional.of(new OutputFile(WorkerNames.TRANSCRIPT, archive, Files.size(archive)));
        } catch (IOException | UncheckedIOException e) {
            session.note("The conversation is not kept, so a follow-up will get only a summary: " + e.getMessage());
            return Optional.empty();
        }
    }

    static void unpack(Path archive, Path folder) throws IOException {
        long room = MOST_BYTES;
        try (var zip = new ZipInputStream(new BufferedInputStream(Files.newInputStream(archive)))) {
            int files = 0;
            byte[] chunk = new byte[64 * 1024];
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = folder.resolve(entry.getName()).normalize();
                if (!file.startsWith(folder) || ++files > MOST_FILES) {
                    throw new IOException("it has a file that no driver saves");
                }
                Files.createDirectories(requireNonNull(file.getParent()));
                try (OutputStream out = Files.newOutputStream(file)) {
                    for (int length = zip.read(chunk); length >= 0; length = zip.read(chunk)) {
                        room -= length;
                        if (room < 0) {
                            throw new IOException("it is larger than 512 MiB");
                        }
                        out.write(chunk, 0, length);
                    }
                }
            }
            if (files == 0) {
                throw new IOException("it is no archive");
            }
        }
    }
}
