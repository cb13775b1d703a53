package dev.conclave.bridge.connections;

import dev.conclave.bridge.frames.BridgeFrames;
import dev.conclave.bridge.frames.ViolationException;
import dev.conclave.kit.blobs.BlobReferences;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.schemas.Assignment;
import dev.conclave.schemas.Checkout;
import dev.conclave.schemas.EarlierWork;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.OpenPullRequest;
import dev.conclave.schemas.Repository;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends a worker a blob that its grant's assignment names, and no other. */
final class BlobSender {
    private static final int CHUNK_BYTES = 256 * 1024;

    private final BlobStore blobs;

    BlobSender(BlobStore blobs) {
        this.blobs = blobs;
    }

    /** With no grant it hangs up, and the worker asks again: this bridge may have only just started. */
    void serve(String sha256, Supplier<Optional<Grant>> grant, OutputStream out) throws IOException {
        Optional<Grant> current = grant.get();
        if (current.isEmpty()) {
            return;
        }
        if (!names(current.get().getAssignment(), sha256)) {
            throw new ViolationException("The assignment does not name it");
        }
        BlobStore.Blob blob = blobs.find(sha256)
                .orElseThrow(
                        () -> new ViolationException("It is not in the blob store, which all services must share"));
        out.write(BridgeFrames.file(blob.bytes()));
        try (InputStream content = blobs.open(sha256)) {
            byte[] chunk = new byte[CHUNK_BYTES];
            for (int length = content.read(chunk);
                    length >= 0 && grant.get().isPresent();
                    length = content.read(chunk)) {
                out.write(chunk, 0, length);
            }
        }
    }

    private static boolean names(Assignment assignment, String sha256) {
        EarlierWork earlier = assignment.getEarlier();
        return (earlier != null && sha256.equals(earlier.getTranscript()))
                || assignment.getAttachments().stream().anyMatch(file -> sha256.equals(file.getSha256()))
                || assignment.getResultBlobs().contains(sha256)
                || names(assignment.getCheckout(), sha256);
    }

    private static boolean names(@Nullable Checkout checkout, String sha256) {
        if (checkout == null) {
            return false;
        }
        Repository repository = checkout.getRepository();
        OpenPullRequest pullRequest = checkout.getPullRequest();
        return sha256.equals(checkout.getSnapshot())
                || sha256.equals(checkout.getSetupLayer())
                || BlobReferences.in(checkout).contains(sha256)
                || sha256.equals(checkout.getPatch())
                || sha256.equals(checkout.getBaseTests())
                || checkout.getRivals().contains(sha256)
                || (pullRequest != null && sha256.equals(pullRequest.getPatch()))
                || (repository != null && sha256.equals(repository.getBundle()));
    }
}
