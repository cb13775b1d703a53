package dev.conclave.gateway.git;

import dev.conclave.gateway.secrets.Secret;
import dev.conclave.gateway.upstream.UpstreamSettings;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import java.io.IOException;
import java.security.PrivateKey;
import java.security.interfaces.RSAPrivateKey;
import java.util.List;
import java.util.Optional;
import org.springframework.boot.ssl.pem.PemContent;

/** An entry of {@code git.auth}. */
public sealed interface Credential {
    String name();

    record PersonalToken(String name, Secret token) implements Credential {}

    record App(String name, String appId, PrivateKey key) implements Credential {
        @Override
        public String toString() {
            return "GitHub App " + name;
        }
    }

    static Optional<Credential> read(String name, Value entry) {
        if (!entry.get("type").isPresent()) {
            entry.get("type").problem("is required; write pat or github_app");
        }
        return entry.get("type")
                .oneOf(List.of("pat", "github_app"))
                .flatMap(type -> type.equals("pat") ? readToken(name, entry.get("token")) : readApp(name, entry));
    }

    private static Optional<Credential> readToken(String name, Value token) {
        if (token.text("?").isBlank() || !token.isPresent()) {
            token.problem("is required; write one such as \"${GITHUB_TOKEN}\"");
        }
        return UpstreamSettings.headerValue(token).map(secret -> new PersonalToken(name, secret));
    }

    private static Optional<Credential> readApp(String name, Value entry) {
        String appId = entry.get("app_id").text();
        Value file = entry.get("private_key_file");
        if (!file.isPresent()) {
            file.problem("is required; give the .pem file that GitHub made for the app");
        }
        return Configuration.path(file).flatMap(path -> {
            try {
                if (PemContent.load(path).getPrivateKey() instanceof RSAPrivateKey key) {
                    return Optional.of(new App(name, appId, key));
                }
                file.problem(path + " is not an RSA key; give the .pem file that GitHub made for the app");
            } catch (IOException e) {
                file.problem(path + " cannot be read; correct the path");
            } catch (IllegalStateException | IllegalArgumentException e) {
                file.problem(path + " holds no private key; give the .pem file that GitHub made for the app");
            }
            return Optional.empty();
        });
    }
}
