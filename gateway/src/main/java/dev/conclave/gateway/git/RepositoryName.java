package dev.conclave.gateway.git;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * {@code OWNER/NAME} as it was spelled. On GitLab the owner is a group with up to 20 subgroups, such as {@code
 * acme/web}. Every part is safe in a path and in a URL, and none ends like a mirror's folder.
 */
public record RepositoryName(String owner, String name) {
    private static final Pattern FORM = Pattern.compile(
            "(\\w[\\w.-]{0,99}(?:(?<!\\.git)/\\w[\\w.-]{0,99}){0,20})(?<!\\.git)/(?!\\.+$)([\\w.-]{1,100})(?<!\\.git)",
            Pattern.CASE_INSENSITIVE);

    public static Optional<RepositoryName> parse(String text) {
        Matcher form = FORM.matcher(text);
        return form.matches() ? Optional.of(new RepositoryName(form.group(1), form.group(2))) : Optional.empty();
    }

    /** The one spelling for events, tables and folders, since GitHub ignores letter case. */
    public String key() {
        return toString().toLowerCase(Locale.ROOT);
    }

    /** In the pattern, {@code *} stands for any characters but a slash. On its own it matches every repository. */
    public boolean matches(String pattern) {
        return pattern.equals("*") || Globs.matches(pattern, "[^/]*", toString());
    }

    @Override
    public String toString() {
        return owner + "/" + name;
    }
}
