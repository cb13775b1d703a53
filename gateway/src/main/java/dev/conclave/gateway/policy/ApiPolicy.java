package dev.conclave.gateway.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Set;
import java.util.regex.Pattern;

/** Does a call stay within a brokered API's methods and base path, however its server decodes and tidies a path? */
public final class ApiPolicy {
    private static final Pattern CLIMB = Pattern.compile("(^|[/\\\\])\\.\\.+\\s*($|[/\\\\;?#])|\\p{Cntrl}");
    private static final Pattern METHOD_OVERRIDE = Pattern.compile("(?i)[?&;](_|%5f)method=");
    private static final int MAX_DECODINGS = 4;

    private ApiPolicy() {}

    /** Judges the target, which is the path and query that follow the base path. */
    public static PolicyDecision decide(String api, Set<String> methods, String method, String target) {
        if (!methods.contains(method) || METHOD_OVERRIDE.matcher(target).find()) {
            return new PolicyDecision.Denied(
                    "policy", "The API '" + api + "' takes only " + methods + " (apis." + api + ".methods).");
        }
        return staysBelow(Url.pathOf(target))
                ? new PolicyDecision.Allowed("the profile has the API " + api)
                : new PolicyDecision.Denied(
                        "policy", "The path leaves the base path of the API '" + api + "'. Remove '..'.");
    }

    private static boolean staysBelow(String path) {
        String decoded = path;
        for (int round = 0; round < MAX_DECODINGS; round++) {
            String next = URLDecoder.decode(decoded.replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
            if (next.equals(decoded)) {
                return !CLIMB.matcher(decoded).find();
            }
            decoded = next;
        }
        return false;
    }
}
