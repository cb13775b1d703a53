package dev.conclave.sandbox.docker;

import dev.conclave.sandbox.backend.Account;
import dev.conclave.sandbox.backend.SnapshotHost;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** A small tar file in memory, which is how files reach an engine. */
final class Archive {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final TarArchiveOutputStream tar = new TarArchiveOutputStream(bytes);

    /** An archive of one file of any size, which is read only as the archive is. */
    static InputStream streaming(SnapshotHost.GivenFile file) {
        var entry = new TarArchiveEntry(file.name());
        entry.setSize(file.bytes());
        byte[] header = new byte[TarConstants.DEFAULT_RCDSIZE];
        entry.writeEntryHeader(header);
        // The last block is filled up, and two empty ones end the archive.
        byte[] end = new byte[Math.floorMod(-file.bytes(), header.length) + 2 * header.length];
        return new SequenceInputStream(Collections.enumeration(
                List.of(new ByteArrayInputStream(header), file.content().get(), new ByteArrayInputStream(end))));
    }

    Archive folder(String path, Account owner, int mode) {
        return add(new TarArchiveEntry(path + "/"), owner, mode, new byte[0]);
    }

    /** A file of root's that all may read. */
    Archive file(String path, byte[] content) {
        return add(new TarArchiveEntry(path), Account.ROOT, 0644, content);
    }

    InputStream finish() {
        try {
            tar.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new ByteArrayInputStream(bytes.toByteArray());
    }

    private Archive add(TarArchiveEntry entry, Account owner, int mode, byte[] content) {
        entry.setIds(owner.uid(), owner.gid());
        entry.setMode(mode);
        entry.setSize(content.length);
        try {
            // The user ids of a directory service do not fit the classic header.
            tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_STAR);
            tar.putArchiveEntry(entry);
            tar.write(content);
            tar.closeArchiveEntry();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }
}
