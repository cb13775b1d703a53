package dev.conclave.gateway.github;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.kit.text.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class RestRequestTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "/pulls/1/files",
                "/branches/conclave%2Ffix",
                "/contents/a%20b/.env.example",
                "/compare/main...fix",
                "/issues/7/comments"
            })
    void shouldReadWithinARepository(String rest) throws Refusal {
        assertThat(RestRequest.read("GET", "/repos/acme/shop" + rest))
                .isEqualTo(new RestRequest(Operation.READ, RepositoryName.parse("acme/shop"), 0));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/user/repos",
                "/repositories/1",
                "/repos/acme/..",
                "/repos/acme%2Fshop/x",
                "/repos/acme/shop/contents/../../other",
                "/repos/acme/shop/contents/%2e%2e/%2E%2E/other",
                "/repos/acme/shop/contents/%252e%252e/x",
                "/repos/acme/shop/contents/..%5Cx",
                "/repos/acme/shop/contents/%zz",
                "/repos/acme/shop/hooks",
                "/repos/acme/shop/actions/variables",
                "/repos/acme/shop/forks",
                "/repos/acme/shop/issues/7/timeline",
                "/repos/acme/shop/compare/main...fork%3Amain"
            })
    void shouldRefuseToRead(String path) {
        assertThatThrownBy(() -> RestRequest.read("GET", path)).hasMessageContaining("is not allowed");
    }

    @Test
    void shouldTakeTokensOutOfAReply() {
        JsonNode reply = Json.MAPPER.readTree(
                "[{\"repo\": {\"temp_clone_token\": \"T\"}, \"download_url\": \"https://raw.example.test/a?token=T\"}]");

        GitHubReplyFilter.removeTokens(reply);

        assertThat(reply.toString()).isEqualTo("[{\"repo\":{},\"download_url\":\"https://raw.example.test/a\"}]");
    }
}
