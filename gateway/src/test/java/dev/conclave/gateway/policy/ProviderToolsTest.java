package dev.conclave.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class ProviderToolsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'model':'o3-researcher','mcp_servers':[],'container':null}",
                "{'tools':[{'name':'Bash'},{'type':'bash_20250124'},{'type':'shell','environment':{'type':'local'}}]}",
                "{'input':[{'type':'additional_tools','tools':[{'type':'namespace','tools':[{'type':'custom'}]}]}]}",
                "{'input':[{'type':'mcp_list_tools','tools':[{'type':'any'}]}]}",
                "{'input':[{'content':[{'image_url':'data:image/png;base64,AA','file_id':null,'file_url':null}]}]}",
                "{'messages':[{'content':[{'image_url':{'url':'data:,'}},{'source':{'type':'base64'}}]}]}",
                "{'messages':[{'content':[{'file':{'file_data':'data:,'}},{'file':{'file_data':'QUJD'}}]}]}",
                "{'messages':[{'content':[{'type':'tool_use','input':{'image_url':'https://a.test'}}]}]}",
                "{'messages':[{'content':[{'type':'search_result','source':'https://a.test'}]}]}"
            })
    void shouldLeaveHarmlessRequestsAsTheyAre(String body) {
        ObjectNode request = json(body);

        assertThat(ProviderTools.restrict(request)).isEqualTo(new PolicyDecision.Allowed(""));
        assertThat(request).isEqualTo(json(body));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'tools':[{'name':'a'},{'type':'web_fetch_20260318'},{'type':'not_yet_invented'}]} | {'tools':[{'name':'a'}]}
            {'tools':[{'name':'a'},{'type':'shell'},{'type':['mcp']}]}                         | {'tools':[{'name':'a'}]}
            {'input':[{'type':'additional_tools','tools':[{'type':'mcp'}]}]} | {'input':[{'type':'additional_tools','tools':[]}]}
            """)
    void shouldRemoveEveryToolThatIsNotKnownToBeHarmless(String body, String rest) {
        ObjectNode request = json(body);

        assertThat(ProviderTools.restrict(request).reason()).startsWith("removed");
        assertThat(request).isEqualTo(json(rest));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'tools':[{'type':'web_search_20250305','name':'web_search'}]}",
                "{'tools':[{'name':'a'},{'type':'web_search_20250305'}],'tool_choice':{'type':'tool','name':'web_search'}}",
                "{'tools':[{'type':'function'},{'type':'web_search'}],'tool_choice':{'type':'web_search'}}",
                "{'web_search_options':{}}",
                "{'plugins':[{'id':'web'}]}",
                "{'model':'vendor/big:online'}",
                "{'model':'gpt-4o-search-preview'}",
                "{'model':'a','models':['perplexity/sonar']}",
                "{'messages':[{'content':[{'content':[{'source':{'type':'url','url':'https://a.test'}}]}]}]}",
                "{'messages':[{'content':[{'image_url':{'url':'https://a.test'}}]}]}",
                "{'messages':[{'content':[{'file':{'file_data':'https://a.test'}}]}]}",
                "{'input':[{'output':[{'file_url':'https://a.test'}]}]}",
                "{'system':[{'source':{'type':'file','file_id':'f'}}],'input':[{'content':[{'file_id':'f'}]}]}",
                "{'messages':[{'content':[{'source':{'type':'file','file_id':'f'}}]}]}",
                "{'messages':[{'content':[{'source':{'type':'content','content':[{'source':{'type':'url'}}]}}]}]}"
            })
    void shouldDenyWhatMakesNoSenseWithoutTheProviderReachingOut(String body) {
        assertThat(ProviderTools.restrict(json(body)).denial()).isEqualTo("policy");
    }

    private static ObjectNode json(String text) {
        return (ObjectNode) Json.MAPPER.readTree(text.replace('\'', '"'));
    }
}
