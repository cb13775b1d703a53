package dev.conclave.scheduler.state;

import dev.conclave.schemas.SandboxCharge;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The time of sandboxes that cost money. The scheduler only says when each one ran. The gateway turns that into money,
 * against the same budget as model calls, and a meter stays until its last charge has come back.
 */
final class BillingTransitions {
    private BillingTransitions() {}

    /** Makes the meters agree with the attempts, whatever the input did to those. */
    static void follow(RunDraft draft, Input input) {
        if (input instanceof Input.Started started) {
            open(draft, started);
        }
        Instant end = input instanceof Input.Finished finished ? finished.time() : draft.now;
        draft.meters.replaceAll(meter -> {
            BilledTime.Reading reading = meter.reading();
            if (reading.ended()) {
                return meter;
            }
            AgentState agent = draft.agent(meter.agent()).orElseThrow();
            if (agent.attempt() != meter.attempt() || !(agent.progress() instanceof AgentProgress.Live)) {
                return meter.with(reading.endedAt(end));
            }
            return meter.with(
                    draft.paused || draft.frozen || agent.paused()
                            ? reading.pausedAt(draft.now)
                            : reading.runningFrom(draft.now));
        });
    }

    /** A charge carries its attempt's total, so one that is repeated or overtaken changes nothing. */
    static void charge(RunDraft draft, Input.Charged charged) {
        SandboxCharge charge = charged.charge();
        Optional<BigDecimal> total = AgentUsage.amount(charge.getTotalCostUsd());
        BilledTime meter =
                find(draft.meters, charged.agent(), charged.attempt()).orElse(null);
        if (meter == null || total.isEmpty()) {
            return;
        }
        if (charge.getNumber() > meter.charges()) {
            AgentState agent = draft.agent(meter.agent()).orElseThrow();
            draft.put(agent.with(agent.usage().plus(total.get().subtract(meter.chargedUsd()))));
            if (charge.getLast() && meter.reading().ended()) {
                draft.meters.remove(meter);
            } else {
                draft.meters.set(draft.meters.indexOf(meter), meter.charged(charge.getNumber(), total.get()));
            }
        }
        if (charge.getBudgetSpent()) {
            AttemptTransitions.stopForBudget(draft, charged.agent(), charged.attempt());
        }
    }

    /** Those that belong on the control topic. A run that has ended leaves nothing there, paid or not. */
    static List<BilledTime> standing(RunState run) {
        return run.finishedAt().isPresent() ? List.of() : run.meters();
    }

    /** Keeps the control topic in step. */
    static List<Command> between(RunState before, RunState after) {
        List<BilledTime> standing = standing(after);
        Stream<Command> removals = before.meters().stream()
                .filter(meter -> find(standing, meter.agent(), meter.attempt()).isEmpty())
                .map(meter -> new Command.RemoveMeter(meter.agent(), meter.attempt()));
        Stream<Command> writes = standing.stream()
                .filter(meter -> find(before.meters(), meter.agent(), meter.attempt())
                        .filter(old -> old.reading().equals(meter.reading()))
                        .isEmpty())
                .map(Command.WriteMeter::new);
        return Stream.concat(removals, writes).toList();
    }

    private static void open(RunDraft draft, Input.Started started) {
        String backend = started.report().getBackend();
        if (backend != null
                && draft.terms.prices().containsKey(backend)
                && find(draft.meters, started.agent(), started.attempt()).isEmpty()) {
            draft.ifLive(
                    started.agent(),
                    started.attempt(),
                    (_, _) -> draft.meters.add(
                            BilledTime.startedAt(started.time(), started.agent(), started.attempt(), backend)));
        }
    }

    private static Optional<BilledTime> find(List<BilledTime> meters, String agent, int attempt) {
        return meters.stream().filter(meter -> meter.isOf(agent, attempt)).findFirst();
    }
}
