package dev.conclave.gateway.catalog;

import dev.conclave.schemas.TokenCounts;

/**
 * What a call used, in classes that do not overlap.
 *
 * @param cacheWrite tokens written to a cache for its usual time
 * @param cacheWriteHour those written for longer: an hour at Anthropic, twelve at OpenAI
 * @param searches the provider's own web searches
 */
public record TokenUsage(long input, long output, long cacheRead, long cacheWrite, long cacheWriteHour, long searches) {
    public static final TokenUsage NONE = of(0, 0);

    public static TokenUsage of(long input, long output) {
        return new TokenUsage(input, output, 0, 0, 0, 0);
    }

    public long allInput() {
        return input + cacheRead + cacheWrite + cacheWriteHour;
    }

    public TokenUsage plus(TokenUsage more) {
        return new TokenUsage(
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
