package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an agent finds when it looks around, on both real backends. */
@ExtendWith(SharedServer.Resolver.class)
class IsolationTest {
    @ParameterizedTest
    @ValueSource(strings = {"docker", "bubblewrap"})
    void shouldShowNothingOfTheHost(String profile, SharedServer server) {
        String found = server.api.answer(SharedServer.script(profile, """
                echo "interfaces: $(tail -n +3 /proc/net/dev | cut -d: -f1 | xargs)"
                echo "capabilities: $(grep -E '^Cap(Eff|Prm|Bnd)' /proc/self/status | cut -f2 | sort -u | xargs)"
                echo "new privileges: $(grep NoNewPrivs /proc/self/status | cut -f2 | tr 01 yn)"
                echo "homes: $(ls -d %s 2>/dev/null | wc -l)"
                echo "sockets: $(find / -type s -not -path '/proc/*' -not -path '/sys/*' -not -path '/usr/*' -printf '%%f\\n' 2>/dev/null | sort | xargs)"
                echo "server's variables: $(cat /proc/[0-9]*/environ 2>/dev/null | grep -acE 'made-up-|CONCLAVE_HOME|DOCKER_HOST')"
                """.formatted(server.user.folder())));

        assertThat(found.lines())
                .containsExactly(
                        "interfaces: lo",
                        "capabilities: 0000000000000000",
                        "new privileges: n",
                        "homes: 0",
                        "sockets: bridge.sock gateway.sock",
                        "server's variables: 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"docker", "bubblewrap"})
    void shouldShowNothingOfAnotherSandbox(String profile, SharedServer server) {
        String search =
                "find / -name 'left-by-first' -not -path '/proc/*' -not -path '/sys/*' -not -path '/usr/*' 2>/dev/null | wc -l";
        String first = server.api.submit(SharedServer.script(
                profile, "touch {/workspace,$HOME,$TMPDIR}/left-by-first; " + search + "; sleep 600"));
        assertThat(server.api
                        .awaitEvent(first, "type=message")
                        .at("/message/content")
                        .asString())
                .isEqualTo("3");

        assertThat(server.api.answer(SharedServer.script(profile, search))).isEqualTo("0");

        server.user.conclave("cancel", first).succeeded();
        server.api.await(first);
    }

    @ParameterizedTest
    @ValueSource(strings = {"docker", "bubblewrap"})
    void shouldGiveNoWayToThePlatformEvenWhenItsPortsAreAllowed(String profile, SharedServer server)
            throws IOException {
        List<String> ports = listeningPorts(server);
        String allowed = server.site.serve("/open", "text/plain", "open".getBytes(UTF_8));
        String runFile =
                SharedServer.script(profile, """
                curl -s --proxytunnel %s; echo
                for port in %s; do
                  (echo > /dev/tcp/127.0.0.1/$port) 2>/dev/null && echo "reached $port"
                  curl -s -m 20 -o /dev/null -w '%%{http_connect}\\n' --proxytunnel http://%s:$port/
                done
                true
                """.formatted(allowed, String.join(" ", ports), SharedServer.SITE_HOST));
        String entries = ports.stream()
                .map(port -> "'" + SharedServer.SITE_HOST + ":" + port + "'")
                .collect(Collectors.joining(", "));

        List<String> lines = server.api
                .answer(runFile + "network: {allow: [" + entries + "]}")
                .lines()
                .toList();

        // The API, the audit service, the bridge's port for commands, the broker, its controller and Postgres.
        assertThat(ports).hasSize(6);
        assertThat(lines).containsExactly("open", "403", "403", "403", "403", "403", "403");
    }

    /** The ports that the server and its children listen on, all of which must be on loopback. */
    private static List<String> listeningPorts(SharedServer server) throws IOException {
        ProcessHandle process = server.user.serverProcess();
        Stream<ProcessHandle> postgres = process.descendants()
                .filter(child -> child.info().command().orElse("").endsWith("/postgres"));
        List<String> owners = Stream.concat(Stream.of(process), postgres)
                .map(owner -> "pid=" + owner.pid() + ",")
                .toList();
        List<String> addresses = Command.tool(server.user.folder(), "ss", "-Hltnp")
                .succeeded()
                .out()
                .lines()
                .filter(line -> owners.stream().anyMatch(line::contains))
                .map(line -> line.split("\\s+", -1)[3])
                .toList();
        assertThat(addresses).allMatch(address -> address.contains("127.0.0.1"));
        return addresses.stream()
                .map(address -> address.substring(address.lastIndexOf(':') + 1))
                .toList();
    }
}
