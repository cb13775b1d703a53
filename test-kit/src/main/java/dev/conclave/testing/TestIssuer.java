package dev.conclave.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.factories.DefaultJWSSignerFactory;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** An OIDC issuer on loopback, as far as a resource server sees one. It starts out down. */
public final class TestIssuer implements AutoCloseable {
    public final JWK key = new RSAKeyGenerator(2048).keyID("first").generate();
    public final List<JWK> published = new CopyOnWriteArrayList<>(List.of(key));
    public final AtomicInteger keyFetches = new AtomicInteger();
    public volatile boolean up;

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    public TestIssuer() throws IOException, JOSEException {
        serve(
                "/acme/.well-known/openid-configuration",
                () -> "{\"issuer\": \"" + url() + "\", \"jwks_uri\": \"" + url() + "/keys\"}");
        serve("/acme/keys", () -> {
            keyFetches.incrementAndGet();
            return new JWKSet(published).toString();
        });
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/acme";
    }

    public static String sign(JWTClaimsSet.Builder claims, JWK key, JWSAlgorithm algorithm) {
        var jwt = new SignedJWT(
                new JWSHeader.Builder(algorithm).keyID(key.getKeyID()).build(), claims.build());
        try {
            jwt.sign(new DefaultJWSSignerFactory().createJWSSigner(key, algorithm));
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
        return jwt.serialize();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(String path, Supplier<String> body) {
        server.createContext(path, exchange -> {
            try (exchange) {
                if (up) {
                    exchange.sendResponseHeaders(200, 0);
                    exchange.getResponseBody().write(body.get().getBytes(UTF_8));
                }
            }
        });
    }
}
