package dev.conclave.sandbox.supervision;

import static dev.conclave.sandbox.backend.TestMachine.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.sandbox.TestTasks;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.SandboxLaunch;
import dev.conclave.sandbox.backend.SettableClock;
import dev.conclave.sandbox.backend.SnapshotHost;
import dev.conclave.sandbox.backend.TestMachine;
import dev.conclave.sandbox.host.BubblewrapBackend;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.CachedSetup;
import dev.conclave.schemas.Checkout;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The bookkeeping alone: each snapshot takes 40 bytes of 100, and no sandbox can be started from one. */
class SnapshotCacheTest {
    private final SettableClock clock = new SettableClock();
    private final List<String> unpacked = new CopyOnWriteArrayList<>();
    private final List<String> removed = new CopyOnWriteArrayList<>();
    private final SnapshotCache cache = new SnapshotCache(100, (_, _, blobs) -> unpack(blobs), clock);
    private BubblewrapBackend backend;
    private BackendSelector.Place place;

    @BeforeEach
    void open(@TempDir Path temp) throws IOException {
        backend = new BubblewrapBackend(new TestMachine(temp).machine(Map.of("PATH", "/usr/bin")));
        place = new BackendSelector.Place(
                backend, TestMachine.spec("bubblewrap", "").build(), List.of());
    }

    @AfterEach
    void close() {
        cache.close();
        backend.close();
    }

    @Test
    void shouldUnpackOnceForAttemptsThatComeTogetherAndLater() {
        List.of(lease("a"), lease("a")).forEach(SnapshotCache.Lease::release);
        lease("a").release();

        assertThat(unpacked).containsExactly("a");
        assertThat(removed).isEmpty();
    }

    @Test
    void shouldMakeRoomByRemovingTheLongestUnused() {
        List.of("a", "b", "a", "c").forEach(name -> lease(name).release());

        soon().untilAsserted(() -> assertThat(removed).containsExactly("b"));
    }

    @Test
    void shouldRemoveNoneThatIsInUseWhateverItsSizeOrAge() {
        List<SnapshotCache.Lease> held = List.of(lease("a"), lease("b"), lease("c"));
        clock.advance(Duration.ofDays(1));
        cache.review();
        assertThat(removed).isEmpty();

        held.get(1).release();

        soon().untilAsserted(() -> assertThat(removed).containsExactly("b"));
    }

    @Test
    void shouldRemoveOneThatHasLongBeenUnusedAndAllWhenItCloses() {
        lease("old").release();
        clock.advance(SnapshotCache.LONGEST_UNUSED);
        lease("new").release();
        soon().untilAsserted(() -> assertThat(removed).containsExactly("old"));

        cache.close();

        assertThat(removed).containsExactly("old", "new");
    }

    @Test
    void shouldLeaveAnAttemptToItselfAndTryAgainLaterAfterAFault() {
        for (String name : List.of("corrupt", "pruned", "corrupt", "pruned")) {
            SnapshotCache.Lease lease = lease(name);
            assertThat(lease.start(place)).isEmpty();
            lease.release();
        }

        assertThat(unpacked).containsExactly("corrupt", "pruned", "corrupt", "pruned");
    }

    @Test
    void shouldStartAPreparationOnlyFromTheSameSourceOnTheSamePrograms() {
        String here = backend.programsId(place.spec());
        List<CachedSetup> unfit = List.of(cached("other-code", here, false), cached("other-image", "elsewhere", true));
        assertThat(cache.lease(task(Checkout.newBuilder().setCachedSetups(unfit)), place, () -> {}))
                .isNull();

        settled(Checkout.newBuilder().setCachedSetups(List.of(unfit.getFirst(), cached("same", here, true))));

        assertThat(unpacked).containsExactly("same+layer");
    }

    private SnapshotCache.Lease lease(String snapshot) {
        clock.advance(Duration.ofSeconds(1));
        return settled(Checkout.newBuilder().setSnapshot(snapshot));
    }

    private SnapshotCache.Lease settled(Checkout.Builder checkout) {
        SnapshotCache.Lease lease = cache.lease(task(checkout), place, () -> {});
        soon().until(lease::isSettled);
        return lease;
    }

    private static AgentTask task(Checkout.Builder checkout) {
        AgentTask task = TestTasks.task("r").build();
        task.getAssignment().setCheckout(checkout.build());
        return task;
    }

    private static CachedSetup cached(String snapshot, String imageId, boolean sameSource) {
        return CachedSetup.newBuilder()
                .setImageId(imageId)
                .setWorkspaceKey(snapshot)
                .setSameSource(sameSource)
                .setSnapshot(new Artifact("snapshot.zip", snapshot, 1L))
                .setSetupLayer(new Artifact("snapshot-setup.zip", "layer", 1L))
                .build();
    }

    private Optional<SnapshotCache.Unpacked> unpack(List<String> blobs) {
        String name = String.join("+", blobs);
        unpacked.add(name);
        if (name.equals("corrupt")) {
            throw new SandboxException("It is no zip.");
        }
        var files = new SnapshotHost.KeptFiles() {
            @Override
            public Sandbox start(SandboxLaunch launch) {
                throw new SandboxException("No such image.");
            }

            @Override
            public void remove() {
                removed.add(name);
            }
        };
        return Optional.of(new SnapshotCache.Unpacked(files, 40));
    }
}
