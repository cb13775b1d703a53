package dev.conclave.gateway.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.policy.Url;
import dev.conclave.kit.text.Texts;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.jsoup.nodes.Node;
import org.jsoup.nodes.TextNode;
import org.jsoup.select.NodeVisitor;

/** What a reader sees of a fetched document. */
record PageText(String title, String text, List<Link> links) {
    private static final int MAX_LINKS = 200;
    private static final Pattern CHARSET = Pattern.compile("(?i)charset=\"?([a-z0-9][\\w.:-]*)");
    private static final Pattern TEXT = Pattern.compile("(?i)(text/.*|.*(json|xml|yaml|javascript).*)?");

    record Link(String text, String url) {}

    static boolean isText(String contentType) {
        return TEXT.matcher(contentType).matches();
    }

    static PageText read(byte[] body, String contentType, Url url) throws IOException {
        Optional<String> charset = CHARSET.matcher(contentType)
                .results()
                .map(match -> match.group(1))
                .filter(Charset::isSupported)
                .findFirst();
        if (!contentType.toLowerCase(Locale.ROOT).contains("html")) {
            return new PageText(
                    "", new String(body, charset.map(Charset::forName).orElse(UTF_8)), List.of());
        }
        var document = Jsoup.parse(new ByteArrayInputStream(body), charset.orElse(null), url.toString());
        document.select("script, style, template, noscript, svg, [hidden]").remove();
        List<Link> links = document.select("a[href]").stream()
                .map(anchor -> new Link(Texts.shorten(anchor.text(), 200), anchor.absUrl("href")))
                .filter(link -> link.url().matches("(?i)https?://.{1,2000}"))
                .distinct()
                .limit(MAX_LINKS)
                .toList();
        var text = new Prose();
        document.body().traverse(text);
        return new PageText(
                Texts.shorten(document.title(), 500), text.written.toString().strip(), links);
    }

    /** Writes a line for each block, and keeps the spacing of preformatted text. */
    private static final class Prose implements NodeVisitor {
        private final StringBuilder written = new StringBuilder();
        private int preformatted;

        @Override
        public void head(Node node, int depth) {
            if (node instanceof TextNode words) {
                String plain = atLineStart() ? words.text().stripLeading() : words.text();
                written.append(preformatted > 0 ? words.getWholeText() : plain);
            } else if (node instanceof Element element) {
                preformatted += element.nameIs("pre") ? 1 : 0;
                separate(element);
            }
        }

        @Override
        public void tail(Node node, int depth) {
            if (node instanceof Element element) {
                preformatted -= element.nameIs("pre") ? 1 : 0;
                separate(element);
            }
        }

        private void separate(Element element) {
            boolean cell = element.nameIs("td") || element.nameIs("th");
            if (!(cell || element.isBlock() || element.nameIs("br"))) {
                return;
            }
            while (!written.isEmpty() && " \t".indexOf(written.charAt(written.length() - 1)) >= 0) {
                written.setLength(written.length() - 1);
            }
            if (!atLineStart()) {
                written.append(cell ? '\t' : '\n');
            }
        }

        private boolean atLineStart() {
            return written.isEmpty() || written.charAt(written.length() - 1) == '\n';
        }
    }
}
