package dev.conclave.cli.display;

import dev.conclave.client.Event;
import dev.conclave.client.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a run's denied requests would have needed, as lines for a profile or a run file. */
public final class HostNeeds {
    /** An agent chose the host, so nothing that could be a wildcard, a preset or more YAML is passed on. */
    private static final Pattern PLAIN_HOST = Pattern.compile("(?!preset$)[a-z0-9_][a-z0-9_.-]*|\\[[0-9a-f:.]+]");

    private static final Pattern PORT_IN_URL = Pattern.compile("(?i)https?://[^/?#]*:(\\d{1,5})(?:[/?#]|$)");

    private final Map<String, Integer> entries = new TreeMap<>();
    private final Map<String, String> others = new TreeMap<>();

    /** Takes an {@code egress} or a {@code tool} event that was denied. */
    public void add(Event denied) {
        JsonObject detail = denied.detail();
        detail.text("host").ifPresent(name -> {
            String host = name.contains(":") && !name.startsWith("[") ? "[" + name + "]" : name;
            int port = portOf(detail);
            String entry = port == 80 || port == 443 ? host : host + ":" + port;
            if (detail.text("denial").orElse("").equals("host")
                    && PLAIN_HOST.matcher(host).matches()) {
                entries.merge(entry, 1, Integer::sum);
            } else {
                others.putIfAbsent(entry, detail.text("reason").orElse(""));
            }
        });
    }

    /** Denials that no entry would have prevented come last, as comments. */
    public List<String> yaml() {
        var lines = new ArrayList<String>();
        if (!entries.isEmpty()) {
            lines.addAll(List.of("network:", "  allow:"));
            entries.forEach(
                    (entry, count) -> lines.add("    - \"" + entry + "\"  # " + Figures.count(count, "request")));
        }
        others.forEach(
                (entry, reason) -> lines.add("# An entry would not help " + SafeText.line(entry + ": " + reason, 400)));
        return lines;
    }

    private static int portOf(JsonObject detail) {
        Matcher url = PORT_IN_URL.matcher(detail.text("target").orElse(""));
        return detail.integer("port").orElseGet(() -> url.lookingAt() ? Integer.parseInt(url.group(1)) : 443);
    }
}
