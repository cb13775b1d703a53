package dev.conclave.gateway.models;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.gateway.catalog.ProviderApi;
import dev.conclave.gateway.catalog.TokenUsage;
import dev.conclave.gateway.upstream.SseSplitter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageReaderTest {
    @Test
    void shouldKeepAnthropicsClassesApartAndAddWhatItBillsBeside() {
        UsageReader usageReader = streamed(
                ProviderApi.ANTHROPIC,
                "{'type':'message_start','message':{'usage':{'input_tokens':10,'output_tokens':1,"
                        + "'cache_read_input_tokens':20,'cache_creation_input_tokens':70,"
                        + "'cache_creation':{'ephemeral_1h_input_tokens':40}}}}",
                "{'type':'message_delta','usage':{'input_tokens':0,'cache_read_input_tokens':null,'output_tokens':5,"
                        + "'server_tool_use':{'web_search_requests':2},'iterations':[{'type':'message','input_tokens':10},"
                        + "{'type':'compaction','input_tokens':1000,'output_tokens':100}]}}",
                "{'type':'message_stop'}");

        assertThat(usageReader.usage()).isEqualTo(new TokenUsage(1010, 105, 20, 30, 40, 2));
        assertThat(usageReader.isExact()).isTrue();
    }

    @Test
    void shouldTakeCachedTokensOutOfOpenAisInput() {
        UsageReader usageReader = streamed(
                ProviderApi.OPENAI,
                "{'type':'response.incomplete','response':{'output':[{'type':'web_search_call'}],'usage':{"
                        + "'input_tokens':100,'input_tokens_details':{'cached_tokens':60,'cache_write_tokens':30},"
                        + "'output_tokens':7,'output_tokens_details':{'reasoning_tokens':5},'total_tokens':107}}}");

        assertThat(usageReader.usage()).isEqualTo(new TokenUsage(10, 7, 60, 30, 0, 1));
        assertThat(usageReader.isExact()).isTrue();
    }

    @Test
    void shouldCountReasoningThatStandsOnlyInTheTotal() {
        UsageReader usageReader = streamed(
                ProviderApi.OPENAI, "{'usage':{'prompt_tokens':10,'completion_tokens':5,'total_tokens':50}}", "[DONE]");

        assertThat(usageReader.usage()).isEqualTo(TokenUsage.of(10, 40));
    }

    @Test
    void shouldEstimateAStreamThatEndsInAnErrorWithoutUsage() {
        UsageReader usageReader = streamed(
                ProviderApi.OPENAI,
                "{'choices':[{'delta':{'role':'assistant','content':'123456'}}],'usage':null}",
                "not JSON",
                "{'choices':[{'delta':{'tool_calls':[{'function':{'arguments':'123'}}]}}]}",
                "{'error':{'message':'overloaded'}}",
                "[DONE]");

        assertThat(usageReader.usage()).isEqualTo(TokenUsage.of(999, 3));
        assertThat(usageReader.isExact()).isFalse();
        assertThat(usageReader.error().orElseThrow()).contains("overloaded");
    }

    @Test
    void shouldSplitEventsWithEitherLineEndAndKeepTheirBytes() throws IOException {
        List<String> events = List.of(": ping\n\n", "event: a\r\ndata:{\r\ndata:}\r\n\r\n", "data: unfinished");
        var stream =
                new SseSplitter(new ByteArrayInputStream(String.join("", events).getBytes(UTF_8)), 100);

        for (String event : events) {
            assertThat(stream.next()).asString(UTF_8).isEqualTo(event);
        }
        assertThat(stream.next()).isEmpty();
        assertThat(SseSplitter.dataOf(events.get(1).getBytes(UTF_8))).isEqualTo("{\n}");
    }

    /** llama.cpp caches unasked, so one prompt of 34 tokens is mostly read from its cache, in three different notations. */
    @Test
    void shouldReadTheSameCountsFromEachOfLlamaCppsApis() {
        UsageReader chat = streamed(
                ProviderApi.OPENAI,
                "{'choices':[],'usage':{'completion_tokens':3,'prompt_tokens':34,'total_tokens':37,"
                        + "'prompt_tokens_details':{'cached_tokens':33}},'timings':{'cache_n':33,'prompt_n':1}}",
                "[DONE]");
        UsageReader responses = streamed(
                ProviderApi.OPENAI,
                "{'type':'response.completed','response':{'usage':{'input_tokens':34,'output_tokens':3,"
                        + "'total_tokens':37,'input_tokens_details':{'cached_tokens':33}}}}");
        UsageReader messages = streamed(
                ProviderApi.ANTHROPIC,
                "{'type':'message_start','message':{'usage':{'cache_read_input_tokens':33,'input_tokens':1,"
                        + "'output_tokens':0}}}",
                "{'type':'message_delta','usage':{'output_tokens':3}}",
                "{'type':'message_stop'}");

        assertThat(List.of(chat, responses, messages))
                .allMatch(UsageReader::isExact)
                .extracting(UsageReader::usage)
                .containsOnly(new TokenUsage(1, 3, 33, 0, 0, 0));
    }

    @Test
    void shouldKeepOpenAisLongCacheWritesApart() {
        UsageReader usageReader = streamed(
                ProviderApi.OPENAI,
                "{'type':'response.completed','response':{'usage':{'input_tokens':100,'output_tokens':1,"
                        + "'input_tokens_details':{'cache_write_tokens':90,"
                        + "'cache_write_tokens_details':{'ttl_12h_tokens':70}}}}}");

        assertThat(usageReader.usage()).isEqualTo(new TokenUsage(10, 1, 0, 20, 70, 0));
    }

    @Test
    void shouldAddGeminisThoughtsAndKnowWhenItsStreamIsWhole() {
        String first = "{'candidates':[{'content':{'parts':[{'text':'123456789'}]}}],"
                + "'usageMetadata':{'promptTokenCount':100,'totalTokenCount':100}}";
        String last = "{'candidates':[{'finishReason':'STOP','groundingMetadata':{'webSearchQueries':['a','b']}}],"
                + "'usageMetadata':{'promptTokenCount':100,'cachedContentTokenCount':60,'toolUsePromptTokenCount':5,"
                + "'candidatesTokenCount':2,'thoughtsTokenCount':30,'totalTokenCount':137}}";
        var asOneArray = new UsageReader(ProviderApi.GEMINI, 999);
        asOneArray.seeWhole(("[" + first + "," + last + "]").replace('\'', '"').getBytes(UTF_8));

        assertThat(List.of(streamed(ProviderApi.GEMINI, first, last), asOneArray))
                .allMatch(UsageReader::isExact)
                .extracting(UsageReader::usage)
                .containsOnly(new TokenUsage(45, 32, 60, 0, 0, 2));
        assertThat(streamed(ProviderApi.GEMINI, first))
                .returns(false, UsageReader::isExact)
                .returns(TokenUsage.of(100, 3), UsageReader::usage);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'cost':0.0123                                                              | 0.0123
            'cost':1.5e-7,'cost_details':{'upstream_inference_cost':9}                 | 0.00000015
            'cost':0.01,'is_byok':true,'cost_details':{'upstream_inference_cost':0.2}  | 0.21
            'cost':0                                                                   | 0
            'cost':-1                                                                  |
            'cost':1e999                                                               |
            'cost':{'total_cost':1}                                                    |
            """)
    void shouldReadOpenRoutersOwnCost(String fields, String usd) {
        assertThat(streamed(ProviderApi.OPENAI, "{'usage':{" + fields + "}}", "[DONE]")
                        .reportedCost()
                        .map(cost -> cost.stripTrailingZeros().toPlainString())
                        .orElse(null))
                .isEqualTo(usd);
    }

    private static UsageReader streamed(ProviderApi api, String... events) {
        var usageReader = new UsageReader(api, 999);
        Stream.of(events).forEach(event -> usageReader.seeEvent(event.replace('\'', '"')));
        return usageReader;
    }
}
