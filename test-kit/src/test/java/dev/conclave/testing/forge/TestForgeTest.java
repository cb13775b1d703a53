package dev.conclave.testing.forge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestForgeTest {
    @TempDir
    Path root;

    private TestForge forge;
    private HostedRepository shop;

    @BeforeEach
    void start() throws IOException {
        forge = TestForge.start(root.resolve("forge"));
        shop = forge.create("acme/shop", "trunk");
        shop.commit("trunk", Map.of("README.md", "Shop\n"));
    }

    @AfterEach
    void stop() {
        forge.close();
    }

    @Test
    void shouldServeStockGitOnlyWithTheToken() throws IOException {
        String address = forge.url() + "/acme/shop.git";
        assertThatThrownBy(() -> git("clone", address, "refused")).hasMessageContaining("could not read Username");

        git("clone", address.replace("//", "//user:" + TestForge.TOKEN + "@"), "clone");
        git("-C", "clone", "push", "origin", "HEAD:refs/heads/topic");

        assertThat(root.resolve("clone/README.md")).hasContent("Shop");
        assertThat(shop.tipOf("topic")).isPresent().isEqualTo(shop.tipOf("trunk"));
    }

    /** Needs GitHub's schema, which only 'make test' installs. */
    @Test
    @Tag("server")
    void shouldAnswerGraphQlWithJustWhatIsSelectedAndRefuseWhatGitHubDoes() throws Exception {
        shop.openPullRequest("Fix totals", "", "topic", "trunk");

        assertThat(askForPullRequest("title milestone {title}"))
                .isEqualTo("{\"data\":{\"r\":{\"pullRequest\":{\"title\":\"Fix totals\",\"milestone\":null}}}}");
        assertThat(askForPullRequest("projectCards {totalCount}")).contains("Projects (classic) is being deprecated");
        assertThat(askForPullRequest("mood")).contains("Field 'mood' in type 'PullRequest' is undefined");
    }

    private String askForPullRequest(String fields) throws Exception {
        String query = "query($n: Int!) {r: repository(owner: \"acme\", name: \"shop\") {pullRequest(number: $n) {%s}}}"
                .formatted(fields);
        String body = Json.MAPPER.writeValueAsString(Map.of("query", query, "variables", Map.of("n", 1)));
        try (HttpClient client = HttpClient.newHttpClient()) {
            HttpRequest request = HttpRequest.newBuilder(URI.create(forge.url() + "/api/graphql"))
                    .header("Authorization", "Bearer " + TestForge.TOKEN)
                    .POST(HttpRequest.BodyPublishers.ofString(body))
                    .build();
            return client.send(request, HttpResponse.BodyHandlers.ofString()).body();
        }
    }

    private void git(String... arguments) throws IOException {
        HostedRepository.run(root, Map.of("GIT_TERMINAL_PROMPT", "0"), new byte[0], List.of(arguments));
    }
}
