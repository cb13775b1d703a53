package dev.conclave.worker.builtin;

import static dev.conclave.worker.builtin.StandInGateway.bodyOf;
import static dev.conclave.worker.builtin.StandInGateway.fixed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.PausableDeadline;
import dev.conclave.worker.builtin.tools.Toolbox;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real Chromium, on pages that only the proxy can find. */
@Tag("server")
class BrowserTest {
    private static final String FORM = """
            <title>Order</title><a href="/help" target=_blank>Help</a><img src="http://cdn.example.test/logo.png">
            <form method=post action=/order onsubmit="return confirm('Sure?')">
              <label>Name <input name=customer></label> <input type=checkbox id=gift name=gift>
              <select name=item><option>kettle<option>teapot</select> <button>Buy</button>
            </form><script>document.write('Drawn by ' + 'a script')</script>""";

    @TempDir
    Path folder;

    @Test
    void shouldFillInAFormBehindTheProxy() throws Exception {
        String path = System.getenv("CONCLAVE_TEST_TOOLS") + "/node_modules/.bin:" + System.getenv("PATH");
        List<ProcessHandle> before = ProcessHandle.current().descendants().toList();
        List<ProcessHandle> started;
        try (var gateway = new StandInGateway();
                var toolbox = Toolbox.of(
                        List.of("browser"),
                        gateway.session(
                                folder, new Fixture(), "{\"env\": {\"PATH\": " + WorkerJson.write(path) + "}}"))) {
            gateway.serve("/shop", fixed(200, FORM, "content-type", "text/html"));
            gateway.serve("/help", fixed(200, "<title>Help</title>Ask us", "content-type", "text/html"));
            gateway.serve(
                    "/order",
                    exchange -> fixed(200, "Thanks: " + bodyOf(exchange), "content-type", "text/plain")
                            .handle(exchange));

            JsonFields shop = act(toolbox, "'action': 'open', 'url': 'http://shop.example.test/shop'");
            assertThat(shop.text("text")).contains("Drawn by a script");
            assertThat(shop.integer("status")).isEqualTo(200);
            assertThat(shop.text("content_sha256")).hasSize(64);
            assertThat(shop.get("domains")).isEqualTo(List.of("shop.example.test", "cdn.example.test"));
            assertThat(WorkerJson.write(shop.list("links"))).contains("http://shop.example.test/help");
            assertThat(shop.list("controls"))
                    .extracting(control -> JsonFields.of(control).text("selector"))
                    .containsExactly("input[name=\"customer\"]", "#gift", "select[name=\"item\"]", "button >> nth=0");

            act(toolbox, "'action': 'fill', 'selector': 'input[name=customer]', 'value': 'Zoe'");
            act(toolbox, "'action': 'fill', 'selector': '#gift', 'value': 'true'");
            act(toolbox, "'action': 'fill', 'selector': 'select', 'value': 'teapot'");
            JsonFields thanks = act(toolbox, "'action': 'click', 'selector': 'button >> nth=0'");
            assertThat(thanks.text("text")).isEqualTo("Thanks: customer=Zoe&gift=on&item=teapot");
            assertThat(thanks.get("dialogs")).isEqualTo(List.of("Sure?"));

            JsonFields image = act(toolbox, "'action': 'screenshot'").object("artifact");
            byte[] png = Files.readAllBytes(folder.resolve("state/out/" + image.text("name")));
            assertThat(new String(png, 1, 3, UTF_8)).isEqualTo("PNG");
            assertThat(HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(png)))
                    .isEqualTo(image.text("sha256"));

            assertThat(act(toolbox, "'action': 'click', 'selector': '#absent', 'timeout_seconds': 1")
                            .text("error"))
                    .contains("Timeout 1000ms");
            assertThat(toolbox.call("1", "browser", "{\"action\": \"open\", \"url\": \"file://" + folder + "\"}")
                            .text())
                    .contains("must start with http");

            act(toolbox, "'action': 'open', 'url': 'http://shop.example.test/shop'");
            assertThat(act(toolbox, "'action': 'click', 'selector': 'text=Help'")
                            .text("text"))
                    .isEqualTo("Ask us");
            assertThat(act(toolbox, "'action': 'read', 'offset': 4").text("text"))
                    .isEqualTo("us");
            assertThat(gateway.hosts).containsOnly("shop.example.test", "cdn.example.test");
            started = ProcessHandle.current()
                    .descendants()
                    .filter(process -> !before.contains(process))
                    .toList();
        }
        assertThat(started).hasSizeGreaterThan(2);
        for (var deadline = new PausableDeadline(Duration.ofSeconds(20));
                started.stream().anyMatch(BrowserTest::isRunning); ) {
            assertThat(deadline.isSpent()).as("Chromium outlives the agent").isFalse();
            deadline.sleep(Duration.ofMillis(10));
        }
    }

    private static boolean isRunning(ProcessHandle process) {
        return process.info().command().isPresent();
    }

    private static JsonFields act(Toolbox toolbox, String members) throws InterruptedException {
        String text = toolbox.call("1", "browser", "{" + members.replace('\'', '"') + "}")
                .text();
        assertThat(text).startsWith("{");
        return Fixture.json(text);
    }
}
