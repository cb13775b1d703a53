package dev.conclave.scheduler.plan;

import java.util.Map;
import java.util.Set;

/** What the scheduler needs of the profiles as they now stand. The service that hosts it reads them. */
public interface ProfileView {
    /** The most live attempts over all its runs, for each profile that has such a limit. */
    Map<String, Integer> concurrencyLimits();

    /** The backends that some run may get, where {@code auto} stands for those that it chooses among. */
    Set<String> backendsInUse();
}
