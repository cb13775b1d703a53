package dev.conclave.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.McpPolicy;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class McpMethodPolicyTest {
    @ParameterizedTest
    @CsvSource({
        "tools/call, get_issue, allowed",
        "tools/call, search, allowed",
        "tools/call, Search, denied",
        "tools/call, search_and_erase, denied",
        "tools/call, '', denied",
        "tools/list, '', allowed",
        "resources/read, '', allowed",
        "resources/subscribe, '', denied",
        "prompts/get, search, denied",
        "Tools/Call, search, denied"
    })
    void shouldAllowOnlyWhatIsNamed(String method, String tool, String decision) {
        McpPolicy rules = McpPolicy.newBuilder()
                .setTools(List.of("get_*", "search"))
                .setResources(true)
                .build();

        assertThat(new McpMethodPolicy("tracker", rules).decide(method, tool).decision())
                .isEqualTo(decision);
    }
}
