package dev.conclave.scheduler.placement;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells a backend that has missed a probe from one that is not there. Agents wait for one that was ready, for up to
 * {@link #LONGEST}; for one that never was, they fail at once with the reason. Only the dispatcher's thread uses it.
 */
public final class BackendPatience {
    static final Duration LONGEST = Duration.ofMinutes(5);

    private final Set<String> seenReady = new HashSet<>();
    private final Map<String, Instant> missingSince = new HashMap<>();
    private @Nullable Instant firstLook;

    /** Notes the backends that the live managers have ready. Time with no manager at all is not to be noted. */
    public void note(Set<String> ready, Instant now) {
        if (firstLook == null) {
            firstLook = now;
        }
        seenReady.addAll(ready);
        seenReady.forEach(alias -> missingSince.putIfAbsent(alias, now));
        missingSince.keySet().removeAll(ready);
    }

    /**
     * Whether an agent should wait for the backend, which no manager has ready.
     *
     * @param inherited whether its run was waiting before this process started, which shows that the backend was ready
     */
    public boolean awaits(String backend, boolean inherited, Instant now) {
        return (inherited && isRecent(firstLook, now))
                || BackendCapacity.aliasesOf(backend).stream()
                        .anyMatch(alias -> isRecent(missingSince.get(alias), now));
    }

    private static boolean isRecent(@Nullable Instant time, Instant now) {
        return time != null && now.isBefore(time.plus(LONGEST));
    }
}
