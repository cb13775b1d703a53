package dev.conclave.kit.blobs;

import java.io.IOException;
import java.io.UncheckedIOException;

/** The bucket cannot be used now. That says nothing of any blob in it. */
public final class BlobStoreUnavailableException extends UncheckedIOException {
    private static final long serialVersionUID = 1L;

    BlobStoreUnavailableException(String message, IOException cause) {
        super(message, cause);
    }
}
