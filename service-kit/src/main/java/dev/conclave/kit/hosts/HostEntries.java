package dev.conclave.kit.hosts;

import dev.conclave.kit.document.Suggestions;
import dev.conclave.kit.text.Texts;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The entries of an allowlist as users write them: rules, and presets that stand for a package registry's hosts. */
public final class HostEntries {
    private static final String PRESET = "preset:";
    private static final Map<String, List<String>> PRESETS = new TreeMap<>(Map.of(
            "maven",
                    List.of(
                            "repo.maven.apache.org",
                            "repo1.maven.org",
                            "plugins.gradle.org",
                            "plugins-artifacts.gradle.org"),
            "npm", List.of("registry.npmjs.org", "registry.yarnpkg.com"),
            "pypi", List.of("pypi.org", "files.pythonhosted.org"),
            "apt",
                    List.of(
                            "deb.debian.org",
                            "security.debian.org",
                            "archive.ubuntu.com",
                            "*.archive.ubuntu.com",
                            "security.ubuntu.com",
                            "ports.ubuntu.com"),
            "go", List.of("proxy.golang.org", "sum.golang.org"),
            "crates", List.of("index.crates.io", "static.crates.io"),
            "github-downloads",
                    List.of(
                            "codeload.github.com",
                            "raw.githubusercontent.com",
                            "objects.githubusercontent.com",
                            "release-assets.githubusercontent.com")));

    private HostEntries() {}

    /**
     * The entry in its normal form. A preset stays a preset.
     *
     * @throws IllegalArgumentException with the form to use instead
     */
    public static String normalise(String entry) {
        List<HostRule> rules = rulesOf(entry);
        return isPreset(entry) ? entry : rules.getFirst().toString();
    }

    /**
     * The rules that the entry stands for.
     *
     * @throws IllegalArgumentException with the form to use instead
     */
    public static List<HostRule> rulesOf(String entry) {
        if (!isPreset(entry)) {
            return List.of(HostRule.parse(entry));
        }
        String name = entry.substring(PRESET.length());
        List<String> hosts = PRESETS.get(name);
        if (hosts == null) {
            throw new IllegalArgumentException(
                    "'" + Texts.shorten(name, 60) + "' is not a preset. " + Suggestions.among(name, PRESETS.keySet()));
        }
        return hosts.stream().map(HostRule::parse).toList();
    }

    public static boolean isPreset(String entry) {
        return entry.startsWith(PRESET);
    }
}
