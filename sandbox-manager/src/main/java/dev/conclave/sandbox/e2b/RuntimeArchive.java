package dev.conclave.sandbox.e2b;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;

/** The worker's runtime as one file to upload, packed when it is first needed. */
final class RuntimeArchive {
    private final Path runtime;
    private final Path folder;
    private boolean packed;

    RuntimeArchive(Path runtime, Path folder) {
        this.runtime = runtime;
        this.folder = folder;
    }

    synchronized Path file() throws IOException {
        Path file = Files.createDirectories(folder).resolve("runtime.tar.gz");
        if (!packed) {
            pack(file);
            packed = true;
        }
        return file;
    }

    /** Keeps the times, which the AOT cache checks. */
    private void pack(Path file) throws IOException {
        var quick = new GzipParameters();
        quick.setCompressionLevel(Deflater.BEST_SPEED);
        quick.setBufferSize(64 * 1024);
        try (var tar = new TarArchiveOutputStream(new BufferedOutputStream(
                        new GzipCompressorOutputStream(Files.newOutputStream(file), quick), 64 * 1024));
                Stream<Path> tree = Files.walk(runtime)) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
            for (Path source : tree.filter(Files::isRegularFile).toList()) {
                var entry = new TarArchiveEntry(runtime.relativize(source).toString());
                entry.setSize(Files.size(source));
                entry.setLastModifiedTime(Files.getLastModifiedTime(source));
                entry.setMode(Files.isExecutable(source) ? 0755 : 0644);
                tar.putArchiveEntry(entry);
                Files.copy(source, tar);
                tar.closeArchiveEntry();
            }
        }
    }
}
