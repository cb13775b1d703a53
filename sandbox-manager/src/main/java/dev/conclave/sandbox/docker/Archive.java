package dev.conclave.sandbox.docker;

import dev.conclave.sandbox.backend.Account;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** A small tar file in memory, which is how files reach an engine. */
final class Archive {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final TarArchiveOutputStream tar = new TarArchiveOutputStream(bytes);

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
