package dev.conclave.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class ProviderToolsTest {
    private static final FeatureAllowlist SHIPPED = new FeatureAllowlist(Map.of());

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'model':'o3-researcher','mcp_servers':[],'container':null}",
                "{'tools':[{'name':'Bash'},{'type':'bash_20250124'},{'type':'shell','environment':{'type':'local'}}]}",
                "{'input':[{'type':'additional_tools','tools':[{'type':'namespace','tools':[{'type':'custom'}]}]}]}",
                "{'tools':[{'type':'wait_20261101','name':'wait'},{'type':'browser_toolset_20260801'}],'plugins':false}",
                "{'models':['vendor/big:free'],'fallbacks':[{'model':'claude-opus-5','max_tokens':9}],'tools':[]}",
                "{'messages':[{'content':[{'type':'tool_addition','tool':{'type':'tool_definition','definition':{'name':'a'}}}]}]}",
                "{'messages':[{'content':[{'type':'document','source':{'type':'text','data':'https://a.test'}}]}]}",
                "{'messages':[{'role':'assistant','reasoning_details':[{'type':'reasoning.text','text':'https://a.test'}]}]}",
                "{'contents':[{'parts':[{'inlineData':{'mimeType':'image/png','data':'AA'}},{'functionCall':{'args':{'url':'https://a.test'}}}]}]}",
                "{'generateContentRequest':{'system_instruction':{'parts':[{'text':'a'}]},'tools':[{'functionDeclarations':[{}]}]}}",
                "{'input':[{'content':[{'image_url':'data:image/png;base64,AA','file_id':null,'file_url':null}]}]}",
                "{'messages':[{'content':[{'image_url':{'url':'data:,'}},{'source':{'type':'base64'}}]}]}",
                "{'messages':[{'content':[{'file':{'file_data':'data:,'}},{'file':{'file_data':'QUJD'}}]}]}",
                "{'messages':[{'content':[{'type':'tool_use','input':{'image_url':'https://a.test'}}]}]}",
                "{'messages':[{'content':[{'type':'search_result','source':'https://a.test'}]}]}"
            })
    void shouldLeaveHarmlessRequestsAsTheyAre(String body) {
        ObjectNode request = json(body);

        assertThat(restrict(request)).isEqualTo(new PolicyDecision.Allowed(""));
        assertThat(request).isEqualTo(json(body));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'tools':[{'name':'a'},{'type':'web_fetch_20260318'},{'type':'not_yet_invented'}]} | {'tools':[{'name':'a'}]}
            {'tools':[{'name':'a'},{'type':'shell'},{'type':['mcp']}]}                         | {'tools':[{'name':'a'}]}
            {'tools':[{'name':'a'},{'googleSearch':{}},{'url_context':{}},{},'web_search']}    | {'tools':[{'name':'a'}]}
            {'tools':[{'type':'namespace','tools':[{'type':'openrouter:web_fetch'}]}]} | {'tools':[{'type':'namespace','tools':[]}]}
            {'input':[{'type':'additional_tools','tools':[{'type':'mcp'}]}]} | {'input':[{'type':'additional_tools','tools':[]}]}
            """)
    void shouldRemoveEveryToolThatIsNotKnownToBeHarmless(String body, String rest) {
        ObjectNode request = json(body);

        assertThat(restrict(request).reason()).startsWith("removed");
        assertThat(request).isEqualTo(json(rest));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            TOOL  | web_search_20250305 | {'tools':[{'type':'web_search_20250305','name':'web_search'}]}
            TOOL  | web_search_20250305 | {'tools':[{'name':'a'},{'type':'web_search_20250305'}],'tool_choice':{'type':'tool','name':'web_search'}}
            TOOL  | web_search          | {'tools':[{'type':'function'},{'type':'web_search'}],'tool_choice':{'type':'web_search'}}
            TOOL  | google_search       | {'tools':[{'googleSearch':{}}]}
            TOOL  | web_fetch_20250910  | {'messages':[{'role':'system','content':[{'type':'tool_addition','tool':{'type':'tool_definition','definition':{'type':'web_fetch_20250910','name':'web_fetch'}}}]}]}
            TOOL  | mcp_toolset         | {'messages':[{'content':[{'type':'compaction','tool_changes':[{'type':'tool_addition','tool':{'definition':{'type':'mcp_toolset'}}}]}]}]}
            FIELD | url_context         | {'tools':[{'functionDeclarations':[{}],'urlContext':{}}]}
            FIELD | tools               | {'tools':{'googleSearch':{}}}
            FIELD | web_search_options  | {'web_search_options':{}}
            FIELD | plugins             | {'plugins':[{'id':'web'}],'preset':false}
            FIELD | preset              | {'preset':'@preset/mine'}
            FIELD | not_yet_invented    | {'not_yet_invented':true}
            FIELD | Tools               | {'Tools':[{'type':'web_search'}]}
            FIELD | models              | {'models':'perplexity/sonar'}
            FIELD | mcp_servers         | {'fallbacks':[{'model':'a','mcp_servers':[{}]}]}
            FIELD | cached_content      | {'generateContentRequest':{'cachedContent':'cachedContents/1'}}
            FIELD | url                 | {'messages':[{'content':[{'image_url':{'url':'https://a.test'}}]}]}
            FIELD | image_url           | {'messages':[{'content':[{'imageUrl':'https://a.test'}]}]}
            FIELD | file_data           | {'messages':[{'content':[{'file':{'file_data':'https://a.test'}}]}]}
            FIELD | file_data           | {'contents':[{'parts':[{'functionResponse':{'parts':[{'fileData':{'fileUri':'https://a.test'}}]}}]}]}
            FIELD | data                | {'messages':[{'content':[{'input_audio':{'data':'https://a.test'}}]}]}
            FIELD | file_url            | {'input':[{'output':[{'file_url':'https://a.test'}]}]}
            FIELD | file_id             | {'system':[{'source':{'type':'file','file_id':'f'}}],'input':[{'content':[{'file_id':'f'}]}]}
            FIELD | link                | {'messages':[{'content':[{'type':'text','link':'https://a.test'}]}]}
            BLOCK | url                 | {'messages':[{'content':[{'content':[{'source':{'type':'url','url':'https://a.test'}}]}]}]}
            BLOCK | url                 | {'messages':[{'content':[{'source':{'type':'content','content':[{'source':{'type':'url'}}]}}]}]}
            BLOCK | mcp_approval_response | {'input':[{'type':'mcp_approval_response','approve':true}]}
            BLOCK | not_yet_invented    | {'messages':[{'content':[{'type':'not_yet_invented'}]}]}
            MODEL | perplexity/sonar    | {'model':'a','models':['perplexity/sonar']}
            MODEL | big:online          | {'fallbacks':[{'model':'big:online'}]}
            """)
    void shouldDenyAllElseByNameUnlessTheOperatorAcceptsIt(FeatureAllowlist.Kind kind, String name, String body) {
        var accepting = new FeatureAllowlist(Map.of(kind, List.of("other", name)));
        ObjectNode accepted = json(body);

        assertThat(restrict(json(body)))
                .returns("policy", PolicyDecision::denial)
                .extracting(PolicyDecision::reason)
                .asString()
                .contains("The " + kind + " '" + name + "'", "providers.mine.accept." + kind.key());
        assertThat(ProviderTools.restrict(accepted, "m", List.of(), accepting, "mine"))
                .isEqualTo(new PolicyDecision.Allowed(""));
        assertThat(accepted).isEqualTo(json(body));
    }

    @ParameterizedTest
    @CsvSource({
        "vendor/big:online, true",
        "gpt-4o-search-preview, true",
        "gpt-5-search-api, true",
        "o3-deep-research, true",
        "openrouter/fusion, true",
        "OpenRouter/Auto:nitro, true",
        "@preset/mine, true",
        "vendor/big@preset/mine, true",
        "groq/compound, true",
        "compound-beta-mini, true",
        "perplexity/anything, true",
        "vendor/big:free, false",
        "qwen3:8b, false",
        "claude-sonnet-5-6@20261221, false",
        "autocoder, false"
    })
    void shouldDenyAModelThatSearchesOrHidesItsTools(String model, boolean denied) {
        assertThat(ProviderTools.restrict(json("{}"), model, List.of(), SHIPPED, "mine")
                        .reason()
                        .contains("The model '" + model + "'"))
                .isEqualTo(denied);
    }

    @ParameterizedTest
    @CsvSource({
        "claude-code-20250219, false",
        "structured-outputs-2027-01-01, false",
        "responses=experimental, false",
        "mcp-client-2025-11-20, true",
        "code-execution-2025-05-22, true",
        "effort-and-more-2025-11-24, true",
        "responses_multi_agent=v1, true"
    })
    void shouldPassOnlyKnownBetasInAnyRevision(String beta, boolean denied) {
        assertThat(ProviderTools.restrict(json("{}"), "m", List.of("effort-2025-11-24", beta), SHIPPED, "mine")
                        .reason()
                        .contains("The beta '" + beta + "'"))
                .isEqualTo(denied);
    }

    private static PolicyDecision restrict(ObjectNode request) {
        return ProviderTools.restrict(request, "m", List.of(), SHIPPED, "mine");
    }

    private static ObjectNode json(String text) {
        return (ObjectNode) Json.MAPPER.readTree(text.replace('\'', '"'));
    }
}
