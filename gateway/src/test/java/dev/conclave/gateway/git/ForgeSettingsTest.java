package dev.conclave.gateway.git;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.config.Configuration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ForgeSettingsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "'{}', https://api.github.com/graphql, github.com",
        "'{url: \"https://git.example.test:8443/\"}', https://git.example.test:8443/api/graphql, git.example.test",
        "'{url: \"http://localhost:3000\", api_url: \"http://localhost:3001\"}', http://localhost:3001/graphql, forge.conclave.internal"
    })
    void shouldDeriveTheOtherAddresses(String section, String graphQl, String sandboxHost) throws IOException {
        ForgeSettings settings = read(section);

        assertThat(settings.graphQlUrl()).hasToString(graphQl);
        assertThat(settings.sandboxHost()).isEqualTo(sandboxHost);
    }

    @ParameterizedTest
    @CsvSource({"Acme/Shop, exact", "acme/shopping, long", "acme/x, short", "other/x,"})
    void shouldChooseTheExactNameAndThenTheLongestPattern(String repository, String credential) throws IOException {
        ForgeSettings settings = read("""
                {auth: {exact: {type: pat, token: a}, long: {type: pat, token: b}, short: {type: pat, token: c}},
                  repo_auth: {"acme/*": short, "acme/shop*": long, acme/shop: exact}}""");

        assertThat(settings.credentialNameFor(RepositoryName.parse(repository).orElseThrow()))
                .isEqualTo(credential);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{auth: {a: {}}} | write pat or github_app",
                "{auth: {a: {type: pat}}} | git.auth.a.token",
                "{auth: {a: {type: github_app, app_id: 1}}} | git.auth.a.private_key_file",
                "{auth: {a: {type: github_app, app_id: 1, private_key_file: missing.pem}}} | cannot be read",
                "{auth: {a: {type: github_app, app_id: 1, private_key_file: conclave.yaml}}} | holds no private key",
                "{auth: {bot: {type: pat, token: t}}, repo_auth: {acme/shop: bob}} | bot",
                "{auth: {bot: {type: pat, token: t}}, repo_auth: {acme: bot}} | write OWNER/NAME"
            })
    void shouldNameEachFault(String section, String fault) {
        assertThatThrownBy(() -> read(section)).hasMessageContaining(fault);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "acme",
                "acme/../shop",
                "acme/-/shop",
                "acme/shop.git/refs",
                "acme.GIT/web/shop",
                "acme//shop",
                "../shop",
                "acme/..",
                "acme/.",
                "acme/a b",
                "acme/a%2Fb",
                "acme/shop.git",
                "-x/shop"
            })
    void shouldNotTakeForARepository(String text) {
        assertThat(RepositoryName.parse(text)).isEmpty();
    }

    private ForgeSettings read(String section) throws IOException {
        Path file = Files.writeString(folder.resolve("conclave.yaml"), "git: " + section);
        return Configuration.load(file, Map.of()).read(Set.of("git"), root -> ForgeSettings.read(root.get("git")));
    }
}
