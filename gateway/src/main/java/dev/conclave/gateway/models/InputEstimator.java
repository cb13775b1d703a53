package dev.conclave.gateway.models;

import java.util.Base64;
import java.util.OptionalInt;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Estimates the input tokens of a request before any provider has counted them. It means to err on the high side. */
final class InputEstimator {
    /** Prose has about four bytes to a token, and code about three. */
    static final int BYTES_PER_TOKEN = 3;

    /** An image costs by its pixels, which providers cap. */
    private static final long TOKENS_PER_IMAGE = 5000;

    /** A page is billed as its text, up to about 3,000 tokens, and a small image of it. */
    private static final long TOKENS_PER_PAGE = 5000;

    private InputEstimator() {}

    static long tokensIn(JsonNode request, int bytes) {
        return Math.ceilDiv(Math.max(0, bytes - excessBytes(request)), BYTES_PER_TOKEN);
    }

    /** By how many bytes the images and PDFs are longer than a text of the same cost. */
    private static long excessBytes(JsonNode node) {
        if (node.isArray()) {
            return node.valueStream().mapToLong(InputEstimator::excessBytes).sum();
        }
        JsonNode inline = either(node, "inlineData", "inline_data");
        if (inline.isObject()) {
            boolean image = text(either(inline, "mimeType", "mime_type")).startsWith("image/");
            return image ? ofImage(inline.path("data")) : ofFile(inline.path("data"));
        }
        String type = text(node.path("type"));
        return switch (type) {
            case "image" -> ofImage(node.at("/source/data"));
            case "image_url" -> ofImage(node.at("/image_url/url"));
            case "input_image" -> ofImage(node.path("image_url"));
            case "document" -> text(node.at("/source/type")).equals("base64") ? ofFile(node.at("/source/data")) : 0;
            case "file" -> ofFile(node.at("/file/file_data"));
            case "input_file" -> ofFile(node.path("file_data"));
            // The input of a tool call is text to the model, whatever it looks like.
            default ->
                Stream.of(
                                "messages",
                                "content",
                                "output",
                                "contents",
                                "parts",
                                "functionResponse",
                                type.isEmpty() ? "input" : "")
                        .filter(node::has)
                        .mapToLong(field -> excessBytes(node.path(field)))
                        .sum();
        };
    }

    private static long ofImage(JsonNode data) {
        return text(data).length() - TOKENS_PER_IMAGE * BYTES_PER_TOKEN;
    }

    /** Anything but a PDF whose pages can be counted is taken by its bytes. */
    private static long ofFile(JsonNode data) {
        String encoded = text(data);
        OptionalInt pages;
        try {
            pages = PdfPageCounter.count(Base64.getMimeDecoder().decode(encoded.substring(encoded.indexOf(',') + 1)));
        } catch (IllegalArgumentException notBase64) {
            return 0;
        }
        return pages.isEmpty() ? 0 : encoded.length() - pages.getAsInt() * TOKENS_PER_PAGE * BYTES_PER_TOKEN;
    }

    private static JsonNode either(JsonNode node, String camelCase, String snakeCase) {
        return node.path(node.has(camelCase) ? camelCase : snakeCase);
    }

    private static String text(JsonNode value) {
        return value.stringValueOpt().orElse("");
    }
}
