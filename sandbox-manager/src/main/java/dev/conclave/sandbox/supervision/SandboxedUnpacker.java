package dev.conclave.sandbox.supervision;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.SandboxLaunch;
import dev.conclave.sandbox.backend.SnapshotHost;
import dev.conclave.schemas.SandboxSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.ZipInputStream;

/**
 * Has a worker unpack a snapshot in a sandbox, whose files the backend then keeps. A setup made that archive, so it gets
 * the confinement and the limits of any sandbox, with no token and none of the profile's mounts.
 */
final class SandboxedUnpacker implements SnapshotCache.Unpacker {
    /** About a thousand small files. Fewer are unpacked in a warm sandbox sooner than a new sandbox starts. */
    private static final long WORTH_KEEPING_BYTES = 4 << 20;

    private static final Duration PATIENCE = Duration.ofMinutes(30);

    private final BlobStore blobs;
    private final long workspaceBytes;

    /** These sandboxes take no slot, so this bounds them. */
    private final Semaphore atOnce = new Semaphore(Runtime.getRuntime().availableProcessors(), true);

    SandboxedUnpacker(BlobStore blobs, long workspaceBytes) {
        this.blobs = blobs;
        this.workspaceBytes = workspaceBytes;
    }

    @Override
    public Optional<SnapshotCache.Unpacked> unpack(SnapshotHost backend, SandboxSpec spec, List<String> names)
            throws InterruptedException {
        if (names.stream().mapToLong(this::contentBytes).sum() < WORTH_KEEPING_BYTES) {
            return Optional.empty();
        }
        var launch = new SandboxLaunch(
                Stream.concat(WorkerRuntime.command(backend.runtimeFolder()).stream(), names.stream())
                        .toList(),
                Map.of(),
                SandboxSpec.newBuilder(spec).setMounts(List.of()).build());
        atOnce.acquire();
        try {
            return Optional.of(keepOnceEnded(
                    backend,
                    backend.startWith(launch, names.stream().map(this::asFile).toList())));
        } finally {
            atOnce.release();
        }
    }

    private SnapshotCache.Unpacked keepOnceEnded(SnapshotHost backend, Sandbox sandbox) throws InterruptedException {
        var over = new CountDownLatch(1);
        var _ = sandbox.exit().thenRun(over::countDown);
        try (var _ = new ResourceWatchdog(sandbox, workspaceBytes, over::countDown)) {
            if (!over.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                    || !sandbox.exit().isDone()) {
                throw new SandboxException("It passes limits.workspace_bytes, or takes too long.");
            }
            Sandbox.Exit exit = sandbox.exit().join();
            if (exit.code() != 0) {
                throw new SandboxException("Unpacking ended with status " + exit.code() + ". " + exit.output());
            }
            long bytes = sandbox.diskBytes();
            if (bytes > workspaceBytes) {
                throw new SandboxException("It passes limits.workspace_bytes.");
            }
            return new SnapshotCache.Unpacked(backend.keep(sandbox), bytes);
        } finally {
            sandbox.remove();
        }
    }

    private SnapshotHost.GivenFile asFile(String name) {
        BlobStore.Blob blob =
                blobs.find(name).orElseThrow(() -> new SandboxException("The blob " + name + " is not stored."));
        return new SnapshotHost.GivenFile(name, blob.bytes(), () -> blobs.open(name));
    }

    /** The size of a zip's entries, counted no further than it matters. */
    private long contentBytes(String name) {
        try (var zip = new ZipInputStream(blobs.open(name))) {
            long bytes = 0;
            while (bytes < WORTH_KEEPING_BYTES && zip.getNextEntry() != null) {
                bytes += zip.skip(WORTH_KEEPING_BYTES - bytes);
            }
            return bytes;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
