package dev.conclave.runapi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.config.Limits;
import dev.conclave.kit.document.Document;
import dev.conclave.runapi.agents.DefaultModels;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.runapi.runfile.RunFile;
import dev.conclave.runapi.settings.TestSettings;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.settings.SettingsSnapshot;
import java.util.List;
import java.util.Set;

/** Resolves run files against a configuration, with no server. */
public final class Plans {
    public static final Limits LIMITS = Document.parse("", "limits", 8).read(Limits::read);

    private Plans() {}

    public static Profiles profiles(String section) {
        return Document.parse(section, "/etc/conclave/conclave.yaml", 16)
                .read(root -> Profiles.read(root, List.of("tracker"), List.of("tracker"), List.of("ci")));
    }

    public static RunFile parse(String file) {
        return RunFile.parse(file.getBytes(UTF_8), LIMITS);
    }

    public static RunPlan resolve(String file) {
        return resolve(file, "");
    }

    public static RunPlan resolve(String file, String profiles) {
        return resolve(file, profiles, new TestSettings().choices());
    }

    public static RunPlan resolve(String file, String profiles, SettingsSnapshot settings) {
        return parse(file)
                .resolve(
                        profiles(profiles),
                        new DefaultModels(null, () -> Set.of("anthropic", "openai")),
                        settings,
                        "uploaded"::equals);
    }
}
