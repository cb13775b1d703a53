package dev.conclave.kit.sandboxes;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Every backend, with what the services that do not run it must know: its name, its keys and what it can do. Run files,
 * profiles, the stored settings, the masked configuration and {@code doctor} all read this list.
 */
public enum BackendKind {
    DOCKER("docker", "Docker", Isolation.ON_THE_NODE, "conclave-sandbox", null, Section.NONE),
    BUBBLEWRAP("bubblewrap", "Bubblewrap", Isolation.ON_THE_NODE, null, null, Section.NONE),
    E2B(
            "e2b",
            "E2B",
            Isolation.ELSEWHERE,
            "base",
            new Account(new BigDecimal("0.002"), 20),
            new Section(List.of("lease_seconds"), List.of("api_url", "sandbox_url"))),
    PROCESS("process", "Plain process", Isolation.NONE, null, null, Section.NONE),
    KUBERNETES(
            "kubernetes",
            "Kubernetes",
            Isolation.ELSEWHERE,
            "conclave-sandbox",
            null,
            new Section(
                    List.of(
                            "namespace",
                            "kubeconfig",
                            "runtime_class",
                            "node_selector",
                            "tolerations",
                            "image_pull_secrets",
                            "runtime_image",
                            "volume_claims",
                            "canary_address",
                            "canary_port"),
                    List.of()));

    public enum Isolation {
        /** On the manager's own machine. */
        ON_THE_NODE,
        ELSEWHERE,
        /** So it is used only where the operator names it. */
        NONE
    }

    /** A paid service, which needs a key. The figures hold until an administrator changes them. */
    public record Account(BigDecimal costPerMinute, int maxConcurrent) {}

    /**
     * Its section of the configuration, which is named by its alias. A key in neither list counts as a secret.
     *
     * @param plainKeys are shown as they are
     * @param urlKeys are shown without their credentials
     */
    public record Section(List<String> plainKeys, List<String> urlKeys) {
        static final Section NONE = new Section(List.of(), List.of());
    }

    private final String alias;
    private final String displayName;
    private final Isolation isolation;
    private final @Nullable String defaultImage;

    @SuppressWarnings("ImmutableEnumChecker") // Both records hold only values.
    private final @Nullable Account account;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Section section;

    BackendKind(
            String alias,
            String displayName,
            Isolation isolation,
            @Nullable String defaultImage,
            @Nullable Account account,
            Section section) {
        this.alias = alias;
        this.displayName = displayName;
        this.isolation = isolation;
        this.defaultImage = defaultImage;
        this.account = account;
        this.section = section;
    }

    /** In the order in which the settings list them. */
    public static List<BackendKind> all() {
        return List.of(values());
    }

    /** Empty for any other word, such as {@code auto}. */
    public static Optional<BackendKind> named(String alias) {
        return Arrays.stream(values()).filter(kind -> kind.alias.equals(alias)).findFirst();
    }

    public String alias() {
        return alias;
    }

    public String displayName() {
        return displayName;
    }

    public Isolation isolation() {
        return isolation;
    }

    public boolean isolates() {
        return isolation != Isolation.NONE;
    }

    /** Empty if it uses no image. */
    public Optional<String> defaultImage() {
        return Optional.ofNullable(defaultImage);
    }

    public Optional<Account> account() {
        return Optional.ofNullable(account);
    }

    public Section section() {
        return section;
    }

    public boolean hasSection() {
        return !section.equals(Section.NONE);
    }
}
