package dev.conclave.scheduler.setups;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.scheduler.plan.RepositorySource;
import dev.conclave.scheduler.plan.RunAccess;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.plan.WorkspacePlan;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Which runs of one owner may share a prepared workspace.
 *
 * @param recipe a hash of the profile and of all in the plan that bears on the setup; only runs with the same one share
 * @param source a hash of what is checked out; null for a hosted repository, which may have moved on
 */
record SetupScope(String recipe, @Nullable String source) {
    /** Empty where the run has a setup that it has not asked to reuse. */
    static Optional<SetupScope> of(RunPlan plan) {
        WorkspacePlan workspace = plan.workspace();
        if (workspace == null
                || (!workspace.setup().isEmpty() && workspace.setupCache().isEmpty())) {
            return Optional.empty();
        }
        RepositorySource repository = workspace.source();
        String hosted = repository == null ? null : repository.name();
        RunAccess access = plan.access();
        String recipe = hash(
                access.profile(),
                access.networkMode(),
                access.allow(),
                hosted,
                repository != null,
                workspace.directory(),
                workspace.setup(),
                workspace.setupCache(),
                workspace.jobs().sandbox(),
                new TreeMap<>(
                        Objects.requireNonNullElse(workspace.jobs().settings().env(), Map.<String, String>of())));
        String source = hash(
                repository == null ? null : repository.pinnedAt(null).toString(), plan.files(), workspace.ignore());
        return Optional.of(new SetupScope(recipe, hosted == null ? source : null));
    }

    private static String hash(@Nullable Object... parts) {
        return Tokens.sha256(Json.MAPPER.writeValueAsString(Arrays.asList(parts)));
    }
}
