package dev.conclave.runapi.runfile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.conclave.kit.document.Value;
import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.runapi.profiles.PolicyKeys;
import dev.conclave.runapi.profiles.Profile;
import dev.conclave.scheduler.plan.SandboxPlan;
import dev.conclave.scheduler.settings.ComputeBackend;
import dev.conclave.scheduler.settings.ExecutionConfig;
import dev.conclave.scheduler.settings.SettingsSnapshot;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Settles an agent's sandbox and time-out: from the agent, else the run, the workflow, the profile, the backend. */
final class SandboxResolver {
    /** A value, and the key to blame for it. */
    record Asked(String value, Value key) {}

    /** What has been asked for at one level and those above it. A profile's image is not asked for, only assumed. */
    record Wish(
            Asked backend, @Nullable Asked image, @Nullable Integer timeoutSeconds) {}

    private final Profile.SandboxRules rules;
    private final ProfileLimits ceiling;
    private final SettingsSnapshot settings;

    SandboxResolver(Profile profile, ProfileLimits ceiling, SettingsSnapshot settings) {
        this.rules = profile.sandbox();
        this.ceiling = ceiling;
        this.settings = settings;
    }

    Wish ofRun(Value root, @Nullable ExecutionConfig workflow) {
        var backend = new Asked(rules.backend(), root.get("sandbox").get("backend"));
        if (workflow == null) {
            return over(new Wish(backend, null, null), root);
        }
        Value key = root.get("workflow");
        return over(
                new Wish(
                        workflow.computeBackend() == null ? backend : new Asked(workflow.computeBackend(), key),
                        workflow.template() == null ? null : new Asked(workflow.template(), key),
                        workflow.timeoutSeconds()),
                root);
    }

    /** Reads {@code sandbox} and {@code timeout_seconds} of a run or an agent. */
    Wish over(Wish inherited, Value level) {
        Value backendKey = level.get("sandbox").get("backend");
        Value imageKey = level.get("sandbox").get("image");
        Optional<String> backend = PolicyKeys.backend(backendKey);
        Optional<String> image = PolicyKeys.image(imageKey);
        if (image.isPresent()
                && backend.flatMap(BackendKind::named)
                        .filter(kind -> kind.defaultImage().isEmpty())
                        .isPresent()) {
            imageKey.problem("has no effect on the " + backend.get() + " backend; remove it, or use backend: docker");
        }
        backend.ifPresent(name -> ceiling.checkBackend(backendKey, name));
        image.ifPresent(name -> checkImage(new Asked(name, imageKey)));
        return new Wish(
                backend.map(name -> new Asked(name, backendKey)).orElse(inherited.backend()),
                image.map(name -> new Asked(name, imageKey)).orElse(inherited.image()),
                ceiling.timeoutSeconds(level.get("timeout_seconds")).orElse(inherited.timeoutSeconds()));
    }

    /** For a sandbox that will really be made. What a workflow says matters only where nothing overrides it. */
    void checkUsable(Wish wish) {
        Asked backend = wish.backend();
        ceiling.checkBackend(backend.key(), backend.value());
        if (wish.image() != null) {
            checkImage(wish.image());
        }
        if (!settings.backend(aliasOf(wish)).isActive()) {
            backend.key()
                    .problem("the backend " + backend.value()
                            + " is switched off; use another, or have an administrator set its is_active");
        }
    }

    SandboxPlan sandbox(Wish wish) {
        String alias = aliasOf(wish);
        ComputeBackend backend = settings.backend(alias);
        // With auto, the engine may be back by the time that the sandbox is made.
        String template = requireNonNullElse(
                backend.defaultTemplate(),
                requireNonNull(settings.backend(BackendKind.DOCKER.alias()).defaultTemplate()));
        return new SandboxPlan(
                alias,
                wish.image() == null
                        ? requireNonNullElse(rules.image(), template)
                        : wish.image().value(),
                requireNonNullElse(rules.memoryMb(), backend.defaultMemoryMb()),
                rules.cpus(),
                rules.user(),
                rules.mounts(),
                rules.shmMb(),
                rules.runtime());
    }

    int timeoutSeconds(Wish wish) {
        return ceiling.lowered(requireNonNullElse(
                wish.timeoutSeconds(), settings.backend(aliasOf(wish)).defaultTimeoutSeconds()));
    }

    private String aliasOf(Wish wish) {
        String asked = wish.backend().value();
        return asked.equals(SandboxPlan.AUTO) ? settings.auto(wish.image() != null) : asked;
    }

    /** Under a profile with no image of its own, a run may name the one that it would get anyway. */
    private void checkImage(Asked image) {
        boolean assumed = rules.image() == null
                && settings.backends().values().stream()
                        .anyMatch(backend -> image.value().equals(backend.defaultTemplate()));
        if (!assumed) {
            ceiling.checkImage(image.key(), image.value());
        }
    }
}
