package dev.conclave.synthesis.answers;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives the ways to typeset one formula one spelling. It does no algebra: {@code x + 1} is not {@code 1 + x}. */
final class Formula {
    /** A sign, and then the commands that print it. */
    private static final Map<String, String> SIGNS = signs("""
            ≤ le leq leqslant, ≥ ge geq geqslant, ≠ ne neq, < lt, > gt, ± pm, · cdot, × times, ÷ div, ∞ infty, √ sqrt, \
            ∪ cup, ∩ cap, ∈ in, → to rightarrow, ≈ approx, ∅ emptyset varnothing, | vert lvert rvert mid, \
            … dots ldots cdots, α alpha, β beta, γ gamma, δ delta, ε epsilon varepsilon, θ theta, λ lambda, μ mu, π pi, \
            ρ rho, σ sigma, τ tau, φ phi varphi, ω omega, Δ Delta, Ω Omega""");

    private static final String FUNCTION = "(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|log|ln|exp|lim|max|min|gcd|det";
    private static final Pattern COMMAND = Pattern.compile("\\\\([a-zA-Z]+)");
    private static final Pattern SUPERSCRIPT = Pattern.compile("[⁰¹²³⁴-⁹]+");
    private static final String SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

    /** Only a formula has one of these, or is a tuple or an interval, or has nothing but letters on their own. */
    private static final Pattern EVIDENCE = Pattern.compile(
            "\\\\[a-zA-Z{]|.[\\^=+<>≤≥≠±·×√π∞⁰¹²³⁴-⁹]|√|sqrt\\(|^[(\\[].*,.*[)\\]]$|^(?:\\d*[a-z]|\\d+)(?: ?[-*/] ?(?:\\d*[a-z]|\\d+))+$");

    /** A word, a quote or a command's option, in all of which a space has a meaning. */
    private static final Pattern WRITING = Pattern.compile("\\p{L}{4}|\\p{L}{2} -*\\p{L}|[\"`#@]|'.*'[^(]|--|\\+\\+");

    private static final String ATOM = "(?:\\d+(?:\\.\\d+)?|\\p{L})";
    private static final String PRODUCT = "-?\\d*√?" + ATOM;

    private static final List<Markup.Rewrite> REWRITES = List.of(
            new Markup.Rewrite("\\\\(?:left|right|[bB]igg?[lr]?|displaystyle|q?quad)(?![a-zA-Z])|\\\\[!:]|~", " "),
            new Markup.Rewrite("\\\\operatorname\\{(\\w+)}", "$1 "),
            new Markup.Rewrite("\\\\(" + FUNCTION + ")(?![a-zA-Z])", "$1 "),
            new Markup.Rewrite("\\\\[dtc]frac", "\\\\frac"),
            new Markup.Rewrite("\\\\frac ?(\\w)", "\\\\frac{$1}"),
            new Markup.Rewrite("(\\\\frac ?\\{[^{}]*}) ?(\\w)", "$1{$2}"),
            new Markup.Rewrite("(?<!\\d) +| +(?!\\d)", ""),
            new Markup.Rewrite("<=", "≤"),
            new Markup.Rewrite(">=", "≥"),
            new Markup.Rewrite("(?<!\\*)\\*(?!\\*)", "·"),
            new Markup.Rewrite("sqrt(?=\\()", "√"),
            new Markup.Rewrite("([\\^_√])[{(](" + ATOM + ")[})](?!\\d)", "$1$2"),
            new Markup.Rewrite("([\\^√])\\{([^{}]*)}", "$1($2)"),
            new Markup.Rewrite("(?<![\\d/^√])\\\\frac\\{(" + PRODUCT + ")}\\{(" + ATOM + ")}(?=$|[-+=,)\\]])", "$1/$2"),
            new Markup.Rewrite("\\\\([{}])", "$1"));

    private Formula() {}

    /** Empty unless the text, which {@link Markup} has made plain, is a formula. */
    static Optional<String> spelling(String plain) {
        String bare = COMMAND.matcher(plain).replaceAll("1").replaceAll("sqrt|" + FUNCTION, "1");
        if (!EVIDENCE.matcher(plain).find() || WRITING.matcher(bare).find()) {
            return Optional.empty();
        }
        // A space after a power ends it: x^2 3 is not x^23.
        String text = SUPERSCRIPT.matcher(plain).replaceAll(power -> "^" + digitsOf(power.group()) + " ");
        text = COMMAND.matcher(text)
                .replaceAll(command -> Matcher.quoteReplacement(SIGNS.getOrDefault(command.group(1), command.group())));
        for (Markup.Rewrite rewrite : REWRITES) {
            text = rewrite.applyTo(text);
        }
        return Optional.of(text);
    }

    private static String digitsOf(String superscripts) {
        var digits = new StringBuilder();
        superscripts.chars().forEach(digit -> digits.append(SUPERSCRIPTS.indexOf(digit)));
        return digits.toString();
    }

    private static Map<String, String> signs(String table) {
        var signs = new HashMap<String, String>();
        for (String entry : table.split(", ", -1)) {
            List<String> names = List.of(entry.split(" ", -1));
            names.subList(1, names.size()).forEach(command -> signs.put(command, names.getFirst()));
        }
        return Map.copyOf(signs);
    }
}
