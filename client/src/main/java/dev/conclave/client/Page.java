package dev.conclave.client;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One page of a list.
 *
 * @param nextCursor asks for the page after this one; null on the last
 */
public record Page<T>(List<T> items, @Nullable String nextCursor) {
    static <T> Page<T> from(JsonObject json, String field, Function<JsonObject, T> reader) {
        return new Page<>(
                json.objects(field).stream().map(reader).toList(),
                json.text("next_cursor")
                        .or(() -> json.whole("next_cursor").map(Object::toString))
                        .orElse(null));
    }

    /** The items of this page and of all that follow, each page fetched only when it is reached. */
    Stream<T> andFollowing(Function<String, Page<T>> fetch) {
        return Stream.iterate(
                        Optional.of(this),
                        Optional::isPresent,
                        page -> page.map(Page::nextCursor).map(fetch))
                .flatMap(page -> page.orElseThrow().items().stream());
    }
}
