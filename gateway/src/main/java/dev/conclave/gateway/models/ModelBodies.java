package dev.conclave.gateway.models;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.service.Platform;
import dev.conclave.schemas.LargeValue;
import java.io.ByteArrayOutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps what a model was sent and what it replied as blobs, with every secret masked, if the operator asks for that. */
public final class ModelBodies {
    /** Keeps nothing. */
    static final ModelBodies NONE = new ModelBodies(null, new Scrubber(List.of()));

    private static final Logger LOG = LoggerFactory.getLogger(ModelBodies.class);
    private static final int MAX_REPLY_BYTES = 64 << 20;
    private static final byte[] CUT = "\n[cut at 64 MiB]\n".getBytes(UTF_8);
    private static final int PREVIEW_BYTES = 256;

    private final @Nullable BlobStore blobs;
    private final Scrubber scrubber;

    private ModelBodies(@Nullable BlobStore blobs, Scrubber scrubber) {
        this.blobs = blobs;
        this.scrubber = scrubber;
    }

    /** Reads {@code audit.model_bodies}. The rest of that section is the audit service's. */
    public static ModelBodies of(Platform platform, Scrubber scrubber) {
        boolean wanted = platform.configuration()
                .read(
                        Set.of("audit"),
                        root -> Optional.ofNullable(root.get("audit").entries().get("model_bodies"))
                                .map(key -> key.flag(false))
                                .orElse(false));
        return wanted ? new ModelBodies(platform.openBlobs(), scrubber) : NONE;
    }

    /**
     * Stores the request as the provider is to get it. Null if bodies are not kept.
     *
     * @throws Refusal if it cannot be stored: no record, no action
     */
    @Nullable
    LargeValue keepRequest(ModelCallBody prompt) throws Refusal {
        try {
            return blobs == null ? null : keep(blobs, prompt.bytes());
        } catch (UncheckedIOException e) {
            LOG.error("Could not keep a model's request", e);
            throw new Refusal(503, "unrecorded", "The gateway cannot store this request for its audit trail.");
        }
    }

    Recording recordReply() {
        return new Recording();
    }

    private LargeValue keep(BlobStore store, byte[] body) {
        byte[] clean = scrubber.scrub(body);
        BlobStore.Blob blob = store.put(clean);
        return new LargeValue(
                new String(clean, 0, Math.min(clean.length, PREVIEW_BYTES), UTF_8), blob.sha256(), blob.bytes());
    }

    /** One reply, as far as it has come. */
    final class Recording {
        private final ByteArrayOutputStream seen = new ByteArrayOutputStream(0);
        private boolean cut;

        void add(byte[] piece) {
            if (blobs != null && !cut) {
                cut = piece.length > MAX_REPLY_BYTES - seen.size();
                seen.writeBytes(cut ? CUT : piece);
            }
        }

        /** Null if there is nothing to keep. The call has been paid for, so a full disk must not lose its outcome. */
        @Nullable
        LargeValue finish() {
            try {
                return blobs == null || seen.size() == 0 ? null : keep(blobs, seen.toByteArray());
            } catch (UncheckedIOException e) {
                LOG.error("Could not keep a model's reply", e);
                return null;
            }
        }
    }
}
