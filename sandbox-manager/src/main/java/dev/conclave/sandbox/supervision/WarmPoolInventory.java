package dev.conclave.sandbox.supervision;

import dev.conclave.sandbox.backend.Warmable;
import dev.conclave.schemas.SandboxSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Consumer;

/** The warm pool's bookkeeping: which shapes are in use, and which sandboxes wait for each. It calls no backend. */
final class WarmPoolInventory {
    static final int MOST_SHAPES = 8;
    static final Duration UNUSED_FOR = Duration.ofMinutes(10);

    /** Sandboxes of equal shapes can stand in for each other. */
    record Shape(String profile, Warmable backend, SandboxSpec spec, Warmable.Makeup makeup) {
        /** A shape takes the place of an earlier one with the same key. */
        private Key key() {
            return new Key(profile, backend.alias(), spec.getImage());
        }
    }

    private record Key(String profile, String backend, String image) {}

    private record Shelf(Shape shape, Deque<IdleSandbox> waiting, Instant lastUse) {}

    private final int size;
    private final Consumer<IdleSandbox> discard;

    /** The one that was used last is last. */
    private final SequencedMap<Key, Shelf> shelves = new LinkedHashMap<>();

    private boolean closed;

    /** {@code discard} gets each sandbox that will never be taken, and must not block. */
    WarmPoolInventory(int size, Consumer<IdleSandbox> discard) {
        this.size = size;
        this.discard = discard;
    }

    /** Notes that the shape is in use, and gives up the sandbox that has waited longest for it. */
    synchronized Optional<IdleSandbox> take(Shape shape, Instant now) {
        if (closed) {
            return Optional.empty();
        }
        Deque<IdleSandbox> waiting = keptFor(shape);
        shelves.putLast(shape.key(), new Shelf(shape, waiting, now));
        if (shelves.size() > MOST_SHAPES) {
            drop(shelves.firstEntry().getValue().shape());
        }
        return Optional.ofNullable(waiting.poll());
    }

    /** Keeps a new sandbox, unless its shape was dropped while it started. */
    synchronized void put(Shape shape, IdleSandbox idleSandbox) {
        shelfOf(shape).ifPresentOrElse(shelf -> shelf.waiting().add(idleSandbox), () -> discard.accept(idleSandbox));
    }

    synchronized boolean isShort(Shape shape) {
        return shelfOf(shape).filter(shelf -> shelf.waiting().size() < size).isPresent();
    }

    /** Drops the shapes that nothing has used for long, and returns the others. */
    synchronized List<Shape> inUse(Instant now) {
        var used = new ArrayList<Shape>();
        for (Shelf shelf : List.copyOf(shelves.values())) {
            if (now.isBefore(shelf.lastUse().plus(UNUSED_FOR))) {
                used.add(shelf.shape());
            } else {
                drop(shelf.shape());
            }
        }
        return used;
    }

    /** Has a shape that is in use go on as it would be made now, with those of its sandboxes that still serve. */
    synchronized void renew(Shape was, Shape is) {
        shelfOf(was).ifPresent(shelf -> shelves.put(is.key(), new Shelf(is, keptFor(is), shelf.lastUse())));
    }

    synchronized void drop(Shape shape) {
        shelfOf(shape).ifPresent(shelf -> {
            shelves.remove(shape.key());
            shelf.waiting().forEach(discard);
        });
    }

    /** Drops every shape, for good. */
    synchronized void close() {
        closed = true;
        List.copyOf(shelves.values()).forEach(shelf -> drop(shelf.shape()));
    }

    /** Sorts out what waits under the shape's key. */
    private Deque<IdleSandbox> keptFor(Shape shape) {
        var kept = new ArrayDeque<IdleSandbox>();
        Shelf shelf = shelves.get(shape.key());
        if (shelf != null) {
            for (IdleSandbox idleSandbox : shelf.waiting()) {
                if (shelf.shape().equals(shape) && !idleSandbox.hasEnded()) {
                    kept.add(idleSandbox);
                } else {
                    discard.accept(idleSandbox);
                }
            }
        }
        return kept;
    }

    private Optional<Shelf> shelfOf(Shape shape) {
        return Optional.ofNullable(shelves.get(shape.key()))
                .filter(shelf -> shelf.shape().equals(shape));
    }
}
