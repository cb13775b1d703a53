package dev.conclave.standalone.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.document.Value;
import java.net.URI;
import java.util.Base64;
import java.util.Optional;

/**
 * The section {@code schema_registry} of the configuration.
 *
 * @param url without a slash at its end
 * @param authorization the value of that header
 */
public record RegistrySettings(URI url, Optional<String> authorization) {
    /** Empty for the built-in registry. */
    public static Optional<RegistrySettings> read(Value section) {
        if (!section.isPresent()) {
            return Optional.empty();
        }
        Value url = section.get("url");
        if (!url.isPresent()) {
            url.problem("is required; remove the section to use the built-in registry");
        }
        Value user = section.get("user");
        Value password = section.get("password");
        if (password.isPresent() && !user.isPresent()) {
            user.problem("is required with a password");
        }
        String secret = password.text("");
        Optional<String> authorization = Optional.ofNullable(user.textOrNull())
                .map(name -> "Basic " + Base64.getEncoder().encodeToString((name + ":" + secret).getBytes(UTF_8)));
        return url.parse(RegistrySettings::baseUrl).map(base -> new RegistrySettings(base, authorization));
    }

    @Override
    public String toString() {
        return "the schema registry at " + url;
    }

    private static URI baseUrl(String text) {
        if (!text.matches("https?://([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:]+])(:[0-9]{1,5})?(/[A-Za-z0-9._~/-]*)?")) {
            throw new IllegalArgumentException(
                    "must be a URL such as https://registry.example:8081; a login goes in user and password");
        }
        return URI.create(text.replaceFirst("/+$", ""));
    }
}
