package dev.conclave.gateway.pages;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jsoup.nodes.Element;
import org.jsoup.nodes.Node;
import org.jsoup.nodes.TextNode;

/**
 * Writes HTML as Markdown, for a model to read. It keeps what changes the meaning, such as structure, struck text and
 * exponents, and drops what only changes the look. It stops soon after its limit, however the page is nested.
 */
final class MarkdownWriter {
    private final StringBuilder written = new StringBuilder();
    private final int limit;

    /** What starts a line in each open list item and quotation. An item's marker turns to spaces once it is used. */
    private final List<String> margins = new ArrayList<>();

    private int breaksDue;
    private boolean spaceDue;
    private String openingDue = "";

    private MarkdownWriter(int limit) {
        this.limit = limit;
    }

    /** The content of the element. */
    static String write(Element element, int limit) {
        var writer = new MarkdownWriter(limit);
        writer.children(element);
        return writer.written.toString();
    }

    private void children(Element parent) {
        for (Node node : parent.childNodes()) {
            if (written.length() > limit) {
                return;
            }
            if (node instanceof TextNode text) {
                words(text.text());
            } else if (node instanceof Element element) {
                element(element);
            }
        }
    }

    private void element(Element element) {
        String name = element.normalName();
        switch (name) {
            case "h1", "h2", "h3", "h4", "h5", "h6" ->
                block(2, () -> marked("#".repeat(name.charAt(1) - '0') + " ", element, ""));
            case "p", "dl", "figure" -> block(2, () -> children(element));
            case "ul", "ol", "menu" -> block(margins.isEmpty() ? 2 : 1, () -> list(element));
            case "dd" -> block(1, () -> indented("  ", element));
            case "blockquote" -> block(2, () -> indented("> ", element));
            case "pre" -> block(2, () -> code(element));
            case "table" -> block(2, () -> table(element));
            case "hr" -> block(2, () -> put("---"));
            case "br" -> breaksDue = Math.min(2, breaksDue + 1);
            case "code", "kbd", "samp" -> marked("`", element, "`");
            case "del", "s", "strike" -> marked("~~", element, "~~");
            case "sup" -> marked("^(", element, ")");
            case "sub" -> marked("_(", element, ")");
            case "img", "svg" -> labelOf(element);
            case "math" -> words(element.hasAttr("alttext") ? element.attr("alttext") : element.text());
            case "input" -> {
                if (element.attr("type").matches("(?i)checkbox|radio")) {
                    words(element.hasAttr("checked") ? " [x] " : " [ ] ");
                }
            }
            case "td", "th", "tr", "caption", "dt", "li", "summary", "option" -> block(1, () -> children(element));
            case "button", "label", "select" -> {
                spaceDue = true;
                children(element);
                spaceDue = true;
            }
            default -> {
                if (element.isBlock()) {
                    block(1, () -> children(element));
                } else if (element.childNodeSize() == 0) {
                    labelOf(element);
                } else {
                    children(element);
                }
            }
        }
    }

    private void list(Element list) {
        long number = list.attr("start").matches("[0-9]{1,9}") ? Long.parseLong(list.attr("start")) : 1;
        for (Node node : list.childNodes()) {
            if (node instanceof Element item && item.nameIs("li")) {
                String marker = list.nameIs("ol") ? number + ". " : "- ";
                number++;
                block(1, () -> indented(marker, item));
            } else if (node instanceof Element other) {
                element(other);
            } else if (node instanceof TextNode text) {
                words(text.text());
            }
        }
    }

    private void code(Element pre) {
        String code = pre.wholeText().stripTrailing();
        String fence = code.contains("```") ? "~~~~" : "```";
        if (!code.isEmpty()) {
            lines(fence + "\n" + code + "\n" + fence);
        }
    }

    private void table(Element table) {
        if (!MarkdownTable.holdsData(table)) {
            children(table);
            return;
        }
        table.children().stream().filter(child -> child.nameIs("caption")).forEach(this::element);
        block(2, () -> lines(MarkdownTable.write(table, limit - written.length())));
    }

    /** What a screen reader says for a picture or an icon. */
    private void labelOf(Element element) {
        Stream.of(
                        element.attr("alt"),
                        element.attr("aria-label"),
                        element.attr("title"),
                        element.select("title").text())
                .filter(label -> !label.isBlank())
                .findFirst()
                .ifPresent(label -> words(" [" + label.strip().replaceAll("\\s+", " ") + "] "));
    }

    private void block(int breaks, Runnable content) {
        // A block that starts a heading or a list item stays on the line of its mark.
        if (openingDue.isEmpty() && (margins.isEmpty() || !isMarker(margins.getLast()))) {
            breaksDue = Math.max(breaksDue, breaks);
        }
        content.run();
        breaksDue = Math.max(breaksDue, breaks);
    }

    private void indented(String margin, Element element) {
        margins.add(margin);
        children(element);
        margins.removeLast();
    }

    /** An element with no text gets no marks. */
    private void marked(String opening, Element element, String closing) {
        String outer = openingDue;
        openingDue += opening;
        children(element);
        if (openingDue.isEmpty()) {
            written.append(closing);
        } else {
            openingDue = outer;
        }
    }

    private void words(String text) {
        spaceDue |= text.startsWith(" ");
        if (!text.isBlank()) {
            put(text.strip());
            spaceDue = text.endsWith(" ");
        }
    }

    private void lines(String text) {
        text.lines().takeWhile(_ -> written.length() <= limit).forEach(line -> {
            put(line);
            breaksDue = 1;
        });
    }

    private void put(String text) {
        if (written.isEmpty() || breaksDue > 0) {
            written.repeat('\n', written.isEmpty() ? 0 : breaksDue).append(String.join("", margins));
            margins.replaceAll(margin -> isMarker(margin) ? " ".repeat(margin.length()) : margin);
        } else if (spaceDue) {
            written.append(' ');
        }
        written.append(openingDue).append(text);
        openingDue = "";
        breaksDue = 0;
        spaceDue = false;
    }

    private static boolean isMarker(String margin) {
        return !margin.isBlank() && !margin.equals("> ");
    }
}
