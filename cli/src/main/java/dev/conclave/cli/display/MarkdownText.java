package dev.conclave.cli.display;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.BlockQuote;
import org.commonmark.node.Code;
import org.commonmark.node.Emphasis;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.HardLineBreak;
import org.commonmark.node.Heading;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.HtmlInline;
import org.commonmark.node.Image;
import org.commonmark.node.IndentedCodeBlock;
import org.commonmark.node.Link;
import org.commonmark.node.ListBlock;
import org.commonmark.node.Node;
import org.commonmark.node.OrderedList;
import org.commonmark.node.SoftLineBreak;
import org.commonmark.node.StrongEmphasis;
import org.commonmark.node.Text;
import org.commonmark.node.ThematicBreak;
import org.commonmark.parser.Parser;

/** Markdown as a terminal shows it. An entity can spell a control character, so each piece is made safe after parsing. */
final class MarkdownText {
    private static final int MAX_CHARACTERS = 200_000;
    private static final int MAX_DEPTH = 32;
    private static final Style STYLE = Style.COLOURED;

    private MarkdownText() {}

    /** The text as it is where there is no colour, as in a pipe, and where it is too long or too deeply nested. */
    static List<String> lines(String markdown, Style style) {
        String text = SafeText.block(markdown).stripTrailing();
        if (style == Style.PLAIN || text.length() > MAX_CHARACTERS) {
            return text.lines().toList();
        }
        Node document = Parser.builder()
                .extensions(List.of(TablesExtension.create()))
                .build()
                .parse(text);
        return isDeeperThan(MAX_DEPTH, document) ? text.lines().toList() : blocks(document, true);
    }

    private static boolean isDeeperThan(int depth, Node node) {
        return depth < 0 || children(node).anyMatch(child -> isDeeperThan(depth - 1, child));
    }

    private static List<String> blocks(Node parent, boolean spaced) {
        var lines = new ArrayList<String>();
        children(parent).forEach(block -> {
            if (spaced && !lines.isEmpty()) {
                lines.add("");
            }
            lines.addAll(block(block));
        });
        return lines;
    }

    private static List<String> block(Node block) {
        return switch (block) {
            case Heading _ -> List.of(STYLE.bold(STYLE.accent(inline(block))));
            case FencedCodeBlock code -> code(code.getLiteral());
            case IndentedCodeBlock code -> code(code.getLiteral());
            case HtmlBlock html -> html.getLiteral().lines().toList();
            case ThematicBreak _ -> List.of(STYLE.dim("─".repeat(20)));
            case BlockQuote _ ->
                blocks(block, true).stream().map(line -> STYLE.dim("│ ") + line).toList();
            case ListBlock list -> items(list);
            case TableBlock _ -> table(block);
            default -> inline(block).lines().toList();
        };
    }

    private static List<String> code(String literal) {
        return literal.lines().map(line -> "  " + STYLE.accent(line)).toList();
    }

    private static List<String> items(ListBlock list) {
        var lines = new ArrayList<String>();
        int number =
                list instanceof OrderedList ordered ? Objects.requireNonNullElse(ordered.getMarkerStartNumber(), 1) : 0;
        for (Node item : children(list).toList()) {
            String marker = list instanceof OrderedList ? number++ + ". " : "• ";
            List<String> body = blocks(item, !list.isTight());
            lines.add(marker + (body.isEmpty() ? "" : body.getFirst()));
            body.stream().skip(1).forEach(line -> lines.add(" ".repeat(marker.length()) + line));
        }
        return lines;
    }

    private static List<String> table(Node table) {
        List<List<String>> rows = children(table)
                .flatMap(MarkdownText::children)
                .map(row -> children(row).map(MarkdownText::inline).toList())
                .toList();
        int[] widths = new int[rows.getFirst().size()];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], Style.width(row.get(column)));
            }
        }
        var lines = new ArrayList<String>();
        for (List<String> row : rows) {
            var line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                line.append(Style.padded(row.get(column), widths[column] + 2));
            }
            String text = line.toString().stripTrailing();
            lines.add(lines.isEmpty() ? STYLE.bold(text) : text);
        }
        return lines;
    }

    private static String inline(Node parent) {
        return children(parent)
                .map(node -> switch (node) {
                    case Text text -> SafeText.block(text.getLiteral());
                    case Code code -> STYLE.accent(code.getLiteral());
                    case HtmlInline html -> html.getLiteral();
                    case SoftLineBreak _, HardLineBreak _ -> "\n";
                    case StrongEmphasis _ -> STYLE.bold(inline(node));
                    case Emphasis _ -> STYLE.italic(inline(node));
                    case Link link -> leadingTo(inline(link), link.getDestination());
                    case Image image -> leadingTo("Image: " + inline(image), image.getDestination());
                    default -> inline(node);
                })
                .collect(Collectors.joining());
    }

    private static String leadingTo(String label, String address) {
        return label.equals(address) ? label : label + STYLE.dim(" (" + SafeText.line(address) + ")");
    }

    private static Stream<Node> children(Node parent) {
        return Stream.iterate(parent.getFirstChild(), Objects::nonNull, Node::getNext);
    }
}
