package dev.conclave.gateway.catalog;

import dev.conclave.schemas.TokenCounts;

/**
 * What a call used, in classes that do not overlap.
 *
 * @param cacheWrite tokens written to a cache for its usual time
 * @param searches the provider's own web searches
 */
public record Usage(long input, long output, long cacheRead, long cacheWrite, long cacheWriteHour, long searches) {
    public static final Usage NONE = of(0, 0);

    public static Usage of(long input, long output) {
        return new Usage(input, output, 0, 0, 0, 0);
    }

    public long allInput() {
        return input + cacheRead + cacheWrite + cacheWriteHour;
    }

    public Usage plus(Usage more) {
        return new Usage(
                input + more.input,
                output + more.output,
                cacheRead + more.cacheRead,
                cacheWrite + more.cacheWrite,
                cacheWriteHour + more.cacheWriteHour,
                searches + more.searches);
    }

    public TokenCounts tokens() {
        return TokenCounts.newBuilder()
                .setInput(input)
                .setOutput(output)
                .setCacheRead(cacheRead)
                .setCacheWrite(cacheWrite + cacheWriteHour)
                .build();
    }
}
