package dev.conclave.runapi.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ConfigMaskTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            providers.a.api_key       | sk-literal                      | ***
            providers.a.api_key       | 12345                           | ***
            providers.a.api_key       | ${KEY}                          | ${KEY}
            providers.a.api_key       | ${KEY:sk-default}               | ${KEY:***}
            providers.a.api_key       | sk-${KEY}                       | ***
            providers.a.api           | anthropic                       | anthropic
            apis.a.headers.methods    | Bearer x                        | ***
            kafka.properties.sasl     | password=x                      | ***
            profiles.a.agents.b.env.C | x                               | ***
            profiles.a.sandbox.cpus   | 2                               | 2
            a_later_section.key       | x                               | ***
            default_model             | ${MODEL:m}                      | ${MODEL:***}
            providers.a.base_url      | https://api.test/v1             | https://api.test/v1
            providers.a.base_url      | https://api.test/v1?key=x       | https://api.test/v1?***
            gateway.parent_proxy      | http://me:p/a@ss@proxy.test:3128 | http://***@proxy.test:3128
            gateway.parent_proxy      | me:pass@proxy.test              | ***@proxy.test
            gateway.parent_proxy      | ${PROXY:http://me:pass@p.test}  | ${PROXY:***}
            database.url              | jdbc:postgresql://db/c?password=a@b | jdbc:postgresql://***
            """)
    void shouldShowOnlyWhatIsKnownToBeNoSecret(String path, String value, String shown) {
        List<String> keys = List.of(path.split("\\.", -1));
        JsonNode node = value.matches("[0-9]+") ? Json.MAPPER.readTree(value) : Json.MAPPER.valueToTree(value);
        for (String key : keys.reversed()) {
            node = Json.MAPPER.createObjectNode().set(key, node);
        }

        assertThat(ConfigMask.of(node).at("/" + String.join("/", keys)).asString())
                .isEqualTo(shown);
    }
}
