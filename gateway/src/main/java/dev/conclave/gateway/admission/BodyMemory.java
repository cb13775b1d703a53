package dev.conclave.gateway.admission;

import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.protocol.Denial;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The memory that the large request bodies of all agents share. A body waits its turn for it. */
final class BodyMemory {
    private final Semaphore freeKib;
    private final Duration patience;

    /** A body is held as bytes, as a tree and as what is sent on, so bodies get an eighth of the heap. */
    BodyMemory(long heapBytes, Duration patience) {
        long bytes = Math.clamp(heapBytes / 8, GrantHolders.MAX_REQUEST_BYTES, 1L << 40);
        freeKib = new Semaphore((int) (bytes >> 10), true);
        this.patience = patience;
    }

    /** What one request holds, until it is closed. */
    final class Share implements Exchange.Room, AutoCloseable {
        private int heldKib;

        @Override
        public void reserve(int bytes) throws Refusal {
            try {
                if (freeKib.tryAcquire(bytes >> 10, patience.toMillis(), TimeUnit.MILLISECONDS)) {
                    heldKib += bytes >> 10;
                    return;
                }
            } catch (InterruptedException stopping) {
                Thread.currentThread().interrupt();
            }
            throw new Refusal(429, Denial.RATE_LIMIT, "The gateway is busy with large requests. Try again shortly.");
        }

        @Override
        public void close() {
            freeKib.release(heldKib);
        }
    }
}
