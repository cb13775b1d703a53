package dev.conclave.gateway.pages;

import dev.conclave.kit.text.Texts;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;

/**
 * What a reader sees of a fetched document.
 *
 * @param text longer than {@link #MAX_CHARACTERS} if there is more than that, but then not all of it
 */
public record PageText(String title, String text, List<Link> links) {
    public static final int MAX_CHARACTERS = 200_000;

    /** Enough past the limit that a secret which straddles it is still seen whole. */
    static final int READ_CHARACTERS = MAX_CHARACTERS + 10_000;

    private static final int MAX_LINKS = 200;
    private static final Pattern TEXT = Pattern.compile("(text/.*|.*[/+.-](json|ndjson|xml|yaml|toml|javascript))?");
    private static final String UNSEEN = "script, style, template, noscript, [hidden]:not([hidden=until-found]),"
            + " [style~=(?i)display\\s*:\\s*none]:not(body, html)";

    public record Link(String text, String url) {}

    public static boolean isText(String contentType) {
        return TEXT.matcher(essenceOf(contentType)).matches();
    }

    /** HTML becomes Markdown, and any other text stays as it is. */
    public static PageText read(byte[] body, String contentType, String url) {
        String source = WebCharsets.decode(body, contentType);
        String type = essenceOf(contentType);
        if (!type.contains("html") && !(type.isEmpty() && source.matches("(?is)\\s*<(!doctype html|html).*"))) {
            return new PageText("", source, List.of());
        }
        Document document = Jsoup.parse(source, url);
        document.select(UNSEEN).remove();
        List<Link> links = document.select("a[href]").stream()
                .map(anchor -> new Link(Texts.shorten(anchor.text(), 200), anchor.absUrl("href")))
                .filter(link -> link.url().matches("(?i)https?://.{1,2000}"))
                .distinct()
                .limit(MAX_LINKS)
                .toList();
        return new PageText(
                Texts.shorten(document.title(), 500), MarkdownWriter.write(document.body(), READ_CHARACTERS), links);
    }

    private static String essenceOf(String contentType) {
        return contentType.split("[;,]", 2)[0].strip().toLowerCase(Locale.ROOT);
    }
}
