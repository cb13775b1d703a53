package dev.conclave.kit.blobs;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import java.net.URI;
import java.util.Optional;

/**
 * The section {@code blobs.s3} of the configuration.
 *
 * @param endpoint empty for Amazon's own in the region
 * @param prefix what every key begins with: nothing, or text that ends with a slash
 * @param pathStyle whether the bucket is named in a request's path, and not in its host
 * @param keys empty for the default chain of the AWS SDK
 */
public record S3Settings(
        Optional<URI> endpoint, String bucket, String region, String prefix, boolean pathStyle, Optional<Keys> keys) {
    private static final String ACCESS = "AWS_ACCESS_KEY_ID";
    private static final String SECRET = "AWS_SECRET_ACCESS_KEY";

    /** Keys that the configuration or the environment gives. */
    public record Keys(String access, String secret, Optional<String> sessionToken) {
        @Override
        public String toString() {
            return "Keys for S3";
        }
    }

    static S3Settings read(Value s3, Configuration configuration) {
        Value bucket = s3.get("bucket");
        if (!bucket.isPresent()) {
            bucket.problem("is required; name a bucket that exists");
        }
        Optional<URI> endpoint = matching(
                        s3.get("endpoint"),
                        "https?://([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:]+])(:[0-9]{1,5})?/?",
                        "a URL with no path, such as https://s3.example:8333")
                .map(URI::create);
        return new S3Settings(
                endpoint,
                matching(bucket, "[A-Za-z0-9][A-Za-z0-9._-]{1,254}", "a bucket's name, such as conclave-blobs")
                        .orElse(""),
                matching(s3.get("region"), "[A-Za-z0-9_-]+", "a region's name, such as eu-west-1")
                        .or(() -> configuration.variable("AWS_REGION"))
                        .orElse("us-east-1"),
                matching(s3.get("prefix"), "([A-Za-z0-9_-][A-Za-z0-9._-]*+/?)++", "a relative path, such as team/blobs")
                        .map(text -> text.endsWith("/") ? text : text + "/")
                        .orElse(""),
                s3.get("path_style").flag(endpoint.isPresent()),
                keys(s3, configuration));
    }

    /** Half a pair from one place and half from another could only be a mistake. */
    private static Optional<Keys> keys(Value s3, Configuration configuration) {
        Value access = s3.get("access_key");
        Value secret = s3.get("secret_key");
        Optional<String> token =
                Optional.ofNullable(s3.get("session_token").textOrNull()).map(String::strip);
        if (access.isPresent() || secret.isPresent()) {
            return Optional.of(new Keys(key(access), key(secret), token));
        }
        if (token.isEmpty()
                && variable(ACCESS, configuration).isEmpty()
                && variable(SECRET, configuration).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new Keys(
                usual(access, ACCESS, configuration),
                usual(secret, SECRET, configuration),
                token.or(() -> variable("AWS_SESSION_TOKEN", configuration))));
    }

    private static Optional<String> variable(String name, Configuration configuration) {
        return configuration.variable(name).map(String::strip).filter(text -> !text.isEmpty());
    }

    @Override
    public String toString() {
        return "the bucket " + bucket + endpoint.map(url -> " at " + url).orElse(" in " + region);
    }

    private static String key(Value value) {
        if (!value.isPresent()) {
            value.problem("is required, since the other key is given");
        }
        return matching(value, "\\s*[!-~]+\\s*", "ASCII characters with no space")
                .map(String::strip)
                .orElse("");
    }

    private static String usual(Value absent, String variable, Configuration configuration) {
        Optional<String> found = variable(variable, configuration);
        if (found.isEmpty()) {
            absent.problem("is required; give it a value, or export " + variable);
        }
        return found.orElse("");
    }

    private static Optional<String> matching(Value value, String form, String what) {
        return value.parse(text -> {
            if (!text.matches(form)) {
                throw new IllegalArgumentException("must be " + what);
            }
            return text;
        });
    }
}
