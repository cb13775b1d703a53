package dev.conclave.runapi.settings;

import dev.conclave.kit.document.Value;
import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.kit.sandboxes.KeyVariable;
import dev.conclave.runapi.profiles.PolicyKeys;
import dev.conclave.scheduler.plan.AgentSettings;
import dev.conclave.scheduler.settings.ComputeBackend;
import dev.conclave.scheduler.settings.ExecutionConfig;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the body of a PUT over what is stored. A key that is left out keeps its value, and a null clears it. */
public final class SettingsEditor {
    private static final BigDecimal MAX_COST_PER_MINUTE = BigDecimal.valueOf(10_000);
    private static final int MAX_COST_PLACES = 9;
    private static final Pattern DISPLAY_NAME = Pattern.compile("\\P{C}{1,80}");

    private final Value root;

    public SettingsEditor(Value root) {
        this.root = root;
    }

    public ComputeBackend over(ComputeBackend old) {
        String alias = old.alias();
        fixed("alias", alias);
        fixed("backend_type", old.backendType());
        // It is part of what GET gives, which may be sent back after the backend's state has changed.
        var _ = root.get("configured").flag(false);
        boolean isActive = required("is_active", old.isActive(), value -> Optional.of(value.flag(old.isActive())));
        boolean isDefault = required("is_default", old.isDefault(), value -> Optional.of(value.flag(old.isDefault())));
        checkDefault(old, isActive, isDefault);
        return new ComputeBackend(
                alias,
                old.backendType(),
                required("display_name", old.displayName(), value -> value.parse(SettingsEditor::displayName)),
                whereUsed(
                        "api_key_env",
                        old.apiKeyEnv(),
                        alias + " needs no key",
                        value -> value.parse(name -> KeyVariable.check(alias, name))),
                isActive,
                isDefault,
                whereUsed("default_template", old.defaultTemplate(), alias + " uses no image", PolicyKeys::image),
                required("default_timeout_seconds", old.defaultTimeoutSeconds(), PolicyKeys::timeoutSeconds),
                required("default_memory_mb", old.defaultMemoryMb(), PolicyKeys::memoryMb),
                required("cost_per_minute", old.costPerMinute(), SettingsEditor::price),
                optional("max_concurrent", old.maxConcurrent(), PolicyKeys::maxConcurrent));
    }

    public ExecutionConfig over(ExecutionConfig old, Collection<String> aliases) {
        fixed("workflow_type", old.workflowType());
        return new ExecutionConfig(
                old.workflowType(),
                required(
                        "environment",
                        old.environment(),
                        value -> value.oneOf(List.of(AgentSettings.LOCAL, AgentSettings.SANDBOX))),
                optional("compute_backend", old.computeBackend(), value -> value.oneOf(aliases)),
                optional("template", old.template(), PolicyKeys::image),
                optional("max_concurrent", old.maxConcurrent(), PolicyKeys::maxConcurrent),
                optional("timeout_seconds", old.timeoutSeconds(), PolicyKeys::timeoutSeconds));
    }

    private void checkDefault(ComputeBackend old, boolean isActive, boolean isDefault) {
        Value key = root.get("is_default");
        if (old.isDefault() && !isDefault) {
            key.problem("must be true of one backend; make another the default instead");
        } else if (isDefault
                && BackendKind.named(old.alias()).filter(BackendKind::isolates).isEmpty()) {
            key.problem("cannot be true of " + old.alias() + ", which isolates nothing; name it in a profile instead");
        } else if (old.isDefault() && !isActive) {
            root.get("is_active").problem("must be true of the default backend; make another the default first");
        } else if (isDefault && !isActive) {
            key.problem("cannot be true of a backend that is switched off; set is_active too");
        }
    }

    private void fixed(String key, String value) {
        if (!root.get(key).text(value).equals(value)) {
            root.get(key).problem("cannot be changed; leave it out, or give '" + value + "'");
        }
    }

    private <T> T required(String key, T old, Function<Value, Optional<T>> reader) {
        if (isCleared(key)) {
            root.get(key).problem("cannot be empty; give it a value, or leave it out");
        }
        return reader.apply(root.get(key)).orElse(old);
    }

    private <T> @Nullable T optional(String key, @Nullable T old, Function<Value, Optional<T>> reader) {
        return isCleared(key) ? null : reader.apply(root.get(key)).orElse(old);
    }

    /** A field that some backends always have, and the others never. */
    private @Nullable String whereUsed(
            String key, @Nullable String old, String whyNot, Function<Value, Optional<String>> reader) {
        if (old != null) {
            return required(key, old, reader);
        }
        if (root.get(key).isPresent()) {
            root.get(key).problem("has no effect, since " + whyNot + "; leave it out");
        }
        return null;
    }

    private boolean isCleared(String key) {
        return !root.get(key).isPresent() && root.entries().containsKey(key);
    }

    private static Optional<BigDecimal> price(Value value) {
        Optional<BigDecimal> price = value.decimal(BigDecimal.ZERO, MAX_COST_PER_MINUTE);
        if (price.filter(amount -> amount.stripTrailingZeros().scale() > MAX_COST_PLACES)
                .isPresent()) {
            value.problem("has more than " + MAX_COST_PLACES + " decimal places; round it");
        }
        return price;
    }

    private static String displayName(String text) {
        if (!DISPLAY_NAME.matcher(text.strip()).matches()) {
            throw new IllegalArgumentException("must be one line of 1 to 80 visible characters");
        }
        return text.strip();
    }
}
