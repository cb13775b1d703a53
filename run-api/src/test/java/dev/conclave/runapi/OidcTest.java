package dev.conclave.runapi;

import static dev.conclave.runapi.Holder.assertRefused;
import static dev.conclave.runapi.Stage.json;
import static dev.conclave.runapi.Stage.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.OctetSequenceKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import dev.conclave.kit.config.Configuration;
import dev.conclave.testing.TestIssuer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** JWTs of an issuer that is down when the server starts, and again at the end. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("server")
class OidcTest {
    private static TestIssuer issuer;
    private static Stage stage;
    private static Holder admin;

    @BeforeAll
    static void start() throws Exception {
        issuer = new TestIssuer();
        stage = new Stage("""
                profiles: {default: {}, batch: {}, secret: {}}
                oidc:
                  issuer: "%s"
                  audience: conclave
                  role_claim: realm_access.roles
                  roles: {admin: [platform], runner: [developers, testers], auditor: [security]}
                  profiles_claim: "https://acme.example/profiles"
                  profiles: [default]
                """.formatted(issuer.url()), Clock.systemUTC());
        stage.start();
        stage.keepOthersAlive();
        admin = Holder.admin(stage);
    }

    @AfterAll
    static void stop() throws Exception {
        stage.close();
        issuer.close();
    }

    @Test
    @Order(1)
    void shouldServeTokensWhileTheIssuerIsDownAndJwtsOnceItIsUp() {
        Holder user = holding(claims("platform"));

        for (int i = 0; i < 4; i++) {
            assertRefused(user.get("/whoami"), 503, "The keys of the OIDC issuer cannot be fetched");
        }
        assertThat(admin.create("name: ci, role: runner").get("/runs").statusCode())
                .isEqualTo(200);
        issuer.up = true;

        soon().until(() -> user.get("/whoami").statusCode() == 200);
    }

    @ParameterizedTest
    @CsvSource({"platform,admin", "testers,runner", "security,auditor", "security developers platform,admin"})
    void shouldGiveTheRoleThatTheClaimMapsTo(String claimed, String role) {
        assertThat(holding(claims(claimed.split(" ", -1)))
                        .json("/whoami")
                        .path("role")
                        .asString())
                .isEqualTo(role);
    }

    @Test
    void shouldGiveNoRoleForAValueThatIsNotMapped() {
        assertRefused(holding(claims("admin")).get("/whoami"), 403, "'realm_access.roles' gives it no role");
        assertRefused(holding(claims().claim("realm_access", 7)).get("/whoami"), 403, "gives it no role");
    }

    @Test
    void shouldKeepARunnerToItsProfilesAndApartFromATokenOfTheSameName() {
        Holder token = admin.create("name: sam, role: runner");
        token.submit("tokens");
        Holder sam = holding(claims("developers").claim("https://acme.example/profiles", "batch"));

        assertThat(json(sam.submit("sams", "profile: batch")).path("started_by").asString())
                .isEqualTo(issuer.url() + "#sam");
        assertThat(sam.json("/whoami").path("profiles")).hasToString("[\"default\",\"batch\"]");
        assertRefused(sam.submit("wide", "profile: secret"), 403, "use one of: default, batch");
        assertThat(sam.json("/runs").findValuesAsString("id")).containsExactly("sams");
        assertThat(token.json("/runs").findValuesAsString("id")).containsExactly("tokens");
        admin.submit("admins");
        assertThat(holding(claims("developers").subject("admin")).json("/runs").path("runs"))
                .isEmpty();
    }

    static Stream<Arguments> faultyJwts() throws JOSEException {
        JWK forged = new RSAKeyGenerator(2048).keyID("first").generate();
        JWK publicAsSecret = new OctetSequenceKey.Builder(
                        issuer.key.toRSAKey().toPublicKey().getEncoded())
                .keyID("first")
                .build();
        long now = Instant.now().getEpochSecond();
        return Stream.of(
                argumentSet("another issuer", signed(claims("platform").issuer(issuer.url() + "2")), "iss"),
                argumentSet("no issuer", signed(claims("platform").issuer(null)), "iss"),
                argumentSet("another audience", signed(claims("platform").audience("wiki")), "aud"),
                argumentSet("no audience", signed(claims("platform").claim("aud", null)), "aud"),
                argumentSet("long expired", signed(claims("platform").claim("exp", now - 600)), "expired"),
                argumentSet("just expired", signed(claims("platform").claim("exp", now - 1)), "expired"),
                argumentSet("no expiry", signed(claims("platform").claim("exp", null)), "exp"),
                argumentSet("not yet valid", signed(claims("platform").claim("nbf", now + 600)), "before"),
                argumentSet("no subject", signed(claims("platform").subject(null)), "sub"),
                argumentSet(
                        "a subject with a line break", signed(claims("platform").subject("a\nb")), "sub"),
                argumentSet("a long subject", signed(claims("platform").subject("a".repeat(250))), "sub"),
                argumentSet(
                        "another key", TestIssuer.sign(claims("platform"), forged, JWSAlgorithm.RS256), "signature"),
                argumentSet("alg none", new PlainJWT(claims("platform").build()).serialize(), "algorithm"),
                argumentSet(
                        "the public key as a shared secret",
                        TestIssuer.sign(claims("platform"), publicAsSecret, JWSAlgorithm.HS256),
                        "algorithm"),
                argumentSet("no JWT at all", "a.b.c", "refused"));
    }

    @ParameterizedTest
    @MethodSource("faultyJwts")
    void shouldRefuseAFaultyJwt(String jwt, String reason) {
        assertRefused(Holder.of(stage, jwt).get("/whoami"), 401, reason);
    }

    @Test
    void shouldLearnOfANewKeyWithoutAskingTheIssuerForEachUnknownOne() throws JOSEException {
        JWK next = new ECKeyGenerator(Curve.P_256).keyID("next").generate();
        Holder user = Holder.of(stage, TestIssuer.sign(claims("security"), next, JWSAlgorithm.ES256));
        int before = issuer.keyFetches.get();

        for (int i = 0; i < 30; i++) {
            assertRefused(user.get("/whoami"), 401, "no matching key");
        }
        assertThat(issuer.keyFetches.get() - before).isLessThan(30);
        issuer.published.add(next);

        soon().until(() -> user.get("/whoami").statusCode() == 200);
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void shouldGoOnWithTheKeysThatItHasWhenTheIssuerGoesDown() {
        issuer.up = false;

        assertThat(holding(claims("security")).get("/runs").statusCode()).isEqualTo(200);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            oidc: {audience: a}                                                    | oidc.issuer: is required
            oidc: {issuer: "https://a.example"}                                    | oidc.audience: is required
            oidc: {issuer: "http://a.example", audience: a}                        | oidc.issuer: must be
            oidc: {issuer: "http://127.0.0.1.example", audience: a}                | oidc.issuer: must be
            oidc: {issuer: "https://a.example#b", audience: a}                     | oidc.issuer: must be
            oidc: {issuer: "https://a.example", audience: a, roles: {root: [b]}}   | oidc.roles.root: is not a known key
            oidc: {issuer: "https://a.example", audience: a, profiles: [b]}        | oidc.profiles[0]: 'b' is not known
            kafka: {run_as: "a b"}                                                 | kafka.run_as: 'a b' is not a valid name
            """)
    void shouldRefuseAFaultyConfiguration(String text, String fault, @TempDir Path folder) throws IOException {
        var configuration = Configuration.load(Files.writeString(folder.resolve("conclave.yaml"), text), Map.of());

        assertThatThrownBy(() -> RunApiApplication.SERVICE.settings(configuration))
                .hasMessageContaining(fault);
    }

    private static JWTClaimsSet.Builder claims(String... roles) {
        return new JWTClaimsSet.Builder()
                .issuer(issuer.url())
                .audience(List.of("account", "conclave"))
                .subject("sam")
                .claim("exp", Instant.now().getEpochSecond() + 3600)
                .claim("realm_access", Map.of("roles", List.of(roles)));
    }

    private static String signed(JWTClaimsSet.Builder claims) {
        return TestIssuer.sign(claims, issuer.key, JWSAlgorithm.RS256);
    }

    private static Holder holding(JWTClaimsSet.Builder claims) {
        return Holder.of(stage, signed(claims));
    }
}
