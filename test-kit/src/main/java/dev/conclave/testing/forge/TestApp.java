package dev.conclave.testing.forge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.security.Signature;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The forge's one GitHub App, which is installed on every repository, and the tokens that it has been given. */
public final class TestApp {
    public static final int ID = 123;

    /** What PKCS #8 puts in front of a 2048-bit key in PKCS #1. */
    private static final int PKCS8_HEAD = 26;

    private record Issued(List<String> repositories, Instant expiry) {}

    private final Map<String, Issued> issued = new ConcurrentHashMap<>();
    private volatile Duration lifetime = Duration.ofHours(1);
    private @Nullable KeyPair keys;

    TestApp() {}

    /** The private key, in the form in which GitHub hands it out. */
    public String privateKeyPem() {
        byte[] pkcs8 = keys().getPrivate().getEncoded();
        return "-----BEGIN RSA PRIVATE KEY-----\n"
                + Base64.getMimeEncoder(64, new byte[] {'\n'})
                        .encodeToString(Arrays.copyOfRange(pkcs8, PKCS8_HEAD, pkcs8.length))
                + "\n-----END RSA PRIVATE KEY-----\n";
    }

    /** Sets how long the next tokens last. */
    public void issueTokensFor(Duration time) {
        lifetime = time;
    }

    public Set<String> tokens() {
        return Set.copyOf(issued.keySet());
    }

    boolean knows(String token) {
        Issued one = issued.get(token);
        return token.equals(TestForge.TOKEN) || (one != null && one.expiry().isAfter(Instant.now()));
    }

    boolean opens(String token, String repository) {
        Issued one = issued.get(token);
        return one == null
                ? knows(token)
                : one.repositories().contains(repository.substring(repository.indexOf('/') + 1));
    }

    /** Whether the token is a JWT of this app that is valid now, for ten more minutes at most. */
    boolean signed(String token) {
        String[] parts = token.split("\\.", -1);
        if (parts.length != 3) {
            return false;
        }
        try {
            Signature rsa = Signature.getInstance("SHA256withRSA");
            rsa.initVerify(keys().getPublic());
            rsa.update((parts[0] + "." + parts[1]).getBytes(UTF_8));
            JsonNode claims = Json.MAPPER.readTree(Base64.getUrlDecoder().decode(parts[1]));
            long now = Instant.now().getEpochSecond();
            long left = claims.path("exp").asLong() - now;
            return rsa.verify(Base64.getUrlDecoder().decode(parts[2]))
                    && claims.path("iss").asString().equals(String.valueOf(ID))
                    && claims.path("iat").asLong() <= now
                    && left > 0
                    && left <= 600;
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    Response issue(JsonNode request) {
        String token = "ghs_" + Tokens.random();
        Instant expiry = Instant.now().plus(lifetime);
        issued.put(
                token,
                new Issued(
                        request.path("repositories")
                                .valueStream()
                                .map(JsonNode::asString)
                                .toList(),
                        expiry));
        return Response.json(201, Response.object().put("token", token).put("expires_at", expiry.toString()));
    }

    private synchronized KeyPair keys() {
        if (keys == null) {
            try {
                KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
                generator.initialize(2048);
                keys = generator.generateKeyPair();
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException(e);
            }
        }
        return keys;
    }
}
