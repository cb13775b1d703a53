package dev.conclave.gateway;

import static dev.conclave.gateway.TestGateway.policy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.schemas.Egress;
import dev.conclave.schemas.EventTypes;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A parent proxy with a password is the only way out, and the servers behind it have certificates of a private CA. */
@Tag("server")
class CompanyNetworkTest {
    private static final String PASSWORD = "made-up-password";
    private static final List<String> HEADS = new CopyOnWriteArrayList<>();

    private static SSLContext tls;
    private static Origin plain;
    private static Origin secure;
    private static ServerSocket parent;
    private static TestGateway gateway;
    private Agent agent;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        Path certificate = folder.resolve("ca.pem");
        tls = selfSigned(folder.resolve("keys.p12"), certificate);
        plain = Origin.plain();
        secure = Origin.secure(tls);
        secure.on(
                "/v1/messages",
                exchange -> Origin.reply(
                        exchange, 200, "application/json", "{\"usage\":{\"input_tokens\":7,\"output_tokens\":1}}"));
        parent = new ServerSocket(0, 16, InetAddress.getLoopbackAddress());
        Thread.ofVirtual().start(CompanyNetworkTest::serveAsParent);
        gateway = new TestGateway("""
                gateway:
                  parent_proxy: "http://user:%s@127.0.0.1:%d"
                  no_proxy: ["near.example.test:%d"]
                  ca_file: %s
                  hosts: {docs.example.test: 127.0.0.1, near.example.test: 127.0.0.1, wrong.example.test: 127.0.0.1}
                providers:
                  anthropic: {base_url: "https://llm.example.test", api_key: made-up-key}
                apis:
                  tracker: {base_url: "http://tracker.example.test"}
                """.formatted(PASSWORD, parent.getLocalPort(), plain.port(), certificate));
    }

    @AfterAll
    static void stop() throws Exception {
        gateway.close();
        parent.close();
        plain.close();
        secure.close();
    }

    @BeforeEach
    void grant() throws IOException {
        agent = gateway.agent(policy("public").setApis(List.of("tracker")));
        HEADS.clear();
    }

    @Test
    void shouldSendTunnelsPlainHttpModelsApisAndFetchesThroughTheParent() throws Exception {
        try (SSLSocket socket = over(agent.tunnel("docs.example.test:443"), "docs.example.test")) {
            socket.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes(UTF_8));
            assertThat(Agent.headOf(socket.getInputStream())).startsWith("HTTP/1.1 200");
        }
        assertThat(agent.browse("http://docs.example.test/plain").body()).isEqualTo("hello");
        assertThat(agent.post("/v1/messages", "{'model':'claude-x'}").body()).contains("input_tokens");
        assertThat(agent.get("/apis/tracker/1").body()).isEqualTo("hello");
        assertThat(fetch("https://docs.example.test/")).contains("\"text\":\"hello\"");

        assertThat(HEADS)
                .extracting(head -> head.substring(0, head.indexOf(" HTTP/")))
                .containsExactly(
                        "CONNECT docs.example.test:443",
                        "GET http://docs.example.test/plain",
                        "CONNECT llm.example.test:443",
                        "GET http://tracker.example.test/1",
                        "CONNECT docs.example.test:443");
        String credentials = Base64.getEncoder().encodeToString(("user:" + PASSWORD).getBytes(UTF_8));
        assertThat(HEADS).allMatch(head -> head.contains("Proxy-Authorization: Basic " + credentials));
    }

    @Test
    void shouldDialAnExceptedHostDirectlyAndNeverLetAnAgentTalkToTheParent() throws Exception {
        assertThat(agent.browse("http://near.example.test:" + plain.port()).body())
                .isEqualTo("hello");
        assertThat(agent.askForTunnel("127.0.0.1:" + parent.getLocalPort())).contains("403", "a port of Conclave");
        assertThat(HEADS).isEmpty();
    }

    @Test
    void shouldSayThatTheParentRefused() throws Exception {
        assertThat(agent.askForTunnel("docs.example.test:22")).contains("502", "parent proxy", "status 403");
    }

    @Test
    void shouldNotTrustACertificateForAnotherName() throws Exception {
        assertThat(fetch("https://wrong.example.test/")).contains("TLS failed", "wrong.example.test");
    }

    @Test
    void shouldCloseATunnelWhoseServerNameIsAnotherHost() throws Exception {
        SSLSocket socket = over(agent.tunnel("docs.example.test:443"), "llm.example.test");

        assertThatThrownBy(socket::startHandshake).isInstanceOf(IOException.class);
        assertThat(agent.await(EventTypes.EGRESS_CLOSED).getEgress())
                .returns("denied", Egress::getDecision)
                .returns("server_name", Egress::getDenial)
                .returns(0L, Egress::getBytesOut);
    }

    private String fetch(String url) throws Exception {
        return agent.post("/tools/web_fetch", "{'url':'" + url + "'}").body();
    }

    private static SSLSocket over(Socket tunnel, String serverName) throws IOException {
        return (SSLSocket) tls.getSocketFactory().createSocket(tunnel, serverName, 443, true);
    }

    /** Whatever the name, a tunnel to port 443 leads to the secure server and a request to the plain one. */
    private static void serveAsParent() {
        try {
            while (true) {
                Socket client = parent.accept();
                String head = Agent.headOf(client.getInputStream());
                HEADS.add(head);
                boolean tunnel = head.startsWith("CONNECT");
                if (tunnel && !head.contains(":443 ")) {
                    client.getOutputStream().write("HTTP/1.1 403 Forbidden\r\n\r\n".getBytes(UTF_8));
                    client.close();
                    continue;
                }
                var server = new Socket(InetAddress.getLoopbackAddress(), tunnel ? secure.port() : plain.port());
                (tunnel ? client : server)
                        .getOutputStream()
                        .write((tunnel ? "HTTP/1.1 200 OK\r\n\r\n" : head).getBytes(UTF_8));
                Agent.pump(client.getInputStream(), server.getOutputStream(), server);
                Agent.pump(server.getInputStream(), client.getOutputStream(), client);
            }
        } catch (IOException closed) {
            // The tests are over.
        }
    }

    private static SSLContext selfSigned(Path keys, Path certificate) throws Exception {
        var command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool", "-genkeypair"));
        command.addAll(List.of("-keyalg", "EC", "-alias", "server", "-dname", "CN=test", "-storepass", PASSWORD));
        command.addAll(List.of("-ext", "san=dns:docs.example.test,dns:llm.example.test", "-keystore", keys.toString()));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(keys.toFile(), PASSWORD.toCharArray());
        Files.writeString(
                certificate,
                "-----BEGIN CERTIFICATE-----\n"
                        + Base64.getMimeEncoder()
                                .encodeToString(store.getCertificate("server").getEncoded())
                        + "\n-----END CERTIFICATE-----\n");
        var own = KeyManagerFactory.getInstance("PKIX");
        own.init(store, PASSWORD.toCharArray());
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(own.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }
}
