package dev.conclave.worker.builtin;

import static dev.conclave.worker.builtin.StandInGateway.bodyOf;
import static dev.conclave.worker.builtin.StandInGateway.fixed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.AgentToolUse;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.builtin.tools.ToolResult;
import dev.conclave.worker.builtin.tools.Toolbox;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ToolsTest {
    private final Fixture fixture = new Fixture();

    @AutoClose
    private StandInGateway gateway;

    private Toolbox toolbox;
    private Path workspace;

    @TempDir
    Path folder;

    @BeforeEach
    void prepare() throws Exception {
        gateway = new StandInGateway();
        Session session = gateway.session(folder, fixture, """
                {"working_directory": "api", "env": {"DATABASE": "hunter2"}, "files": {"api/a.txt": "one two two"}}""");
        toolbox = Toolbox.of(List.of("shell", "fs", "http", "web_search", "web_fetch"), session);
        workspace = session.workspace();
    }

    @Test
    void shouldRecordACommandWithItsEnvironmentRedacted() throws Exception {
        ToolResult result = call("shell", "command", "echo out; echo err >&2; cat; echo ${#DATABASE}; exit 3");

        assertThat(result).isEqualTo(new ToolResult("out\nerr\n7\n[exit code 3]", true, 3));
        assertThat(fixture.messages.getFirst().content())
                .contains("\"DATABASE\":\"[redacted]\"", "\"PATH\":\"/usr/bin:/bin\"")
                .doesNotContain("hunter2");
        AgentToolUse use = fixture.messages.getLast().tool();
        assertThat(use.command()).startsWith("echo out");
        assertThat(use.directory()).isEqualTo(workspace + "/api");
        assertThat(use.ending().exitCode()).isEqualTo(3);
        assertThat(use.ending().durationMs()).isNotNull();
    }

    @ParameterizedTest
    @CsvSource({"sleep 600, [stopped at the time-out of 1 s]", "true, started"})
    void shouldEndEveryProcessOfACommand(String last, String ending) throws Exception {
        ToolResult result = call(
                "shell", "command", "(setsid sleep 600 & echo $! >pid); echo started; " + last, "timeout_seconds", "1");

        assertThat(result.text().strip()).startsWith("started").endsWith(ending);
        long pid = Long.parseLong(Files.readString(workspace.resolve("api/pid")).strip());
        // A process that has died but is not yet reaped has no command.
        assertThat(ProcessHandle.of(pid).flatMap(process -> process.info().command()))
                .isEmpty();
    }

    @Test
    void shouldKeepBothEndsOfHugeOutputAndStopEndlessOutput() throws Exception {
        assertThat(call("shell", "command", "seq 400000").text())
                .startsWith("1\n2\n")
                .contains("characters left out]")
                .endsWith("400000\n")
                .hasSizeLessThan(1_001_000);
        assertThat(call("shell", "command", "yes endless").text()).contains("limits.output_bytes");
    }

    @Test
    void shouldWriteEditReadAndList() throws Exception {
        call("fs", "action", "write", "path", "new/é.txt", "content", "a $1 b");
        call("fs", "action", "edit", "path", "new/é.txt", "old_text", "$1", "new_text", "$2");

        assertThat(call("fs", "action", "read", "path", workspace + "/api/new/é.txt")
                        .text())
                .isEqualTo("a $2 b");
        assertThat(call("fs", "action", "list").text()).isEqualTo("a.txt\nnew/");
        assertThat(call("fs", "action", "list", "path", "../api/new").text()).isEqualTo("é.txt");
        assertThat(fixture.messages.getFirst().tool().input()).isEqualTo("write new/é.txt");
    }

    @Test
    void shouldReadALongFileInPages() throws Exception {
        Files.writeString(workspace.resolve("api/long"), "x".repeat(19_999) + "😀end");

        assertThat(call("fs", "action", "read", "path", "long").text())
                .endsWith("x\n[5 more characters: go on with offset 19999]");
        assertThat(call("fs", "action", "read", "path", "long", "offset", "19999")
                        .text())
                .isEqualTo("😀end");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "../../home/kept",
                "out/kept",
                "out/new/file",
                "missing/../out/kept",
                "file-link",
                "dangling",
                "HOME/kept"
            })
    void shouldStayInsideTheWorkspace(String name) throws Exception {
        Path home = folder.resolve("home");
        Path kept = Files.writeString(home.resolve("kept"), "private");
        Files.createSymbolicLink(workspace.resolve("api/out"), home);
        Files.createSymbolicLink(workspace.resolve("api/file-link"), kept);
        Files.createSymbolicLink(workspace.resolve("api/dangling"), home.resolve("new"));
        String path = name.replace("HOME", home.toString());

        assertThat(call("fs", "action", "read", "path", path).text())
                .containsAnyOf("outside the workspace", "leads nowhere");
        assertThat(call("fs", "action", "write", "path", path, "content", "changed")
                        .failed())
                .isTrue();
        assertThat(kept).hasContent("private");
        assertThat(home.resolve("new")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            saw   | {}                                                                       | There is no tool 'saw'
            shell | ["ls"]                                                                   | not one JSON object
            shell | {"cmd": "ls"}                                                            | no argument 'cmd'
            shell | {"command": 1}                                                           | as a string
            shell | {"command": "ls", "timeout_seconds": 0}                                  | from 1 to 3600
            fs    | {"action": "burn", "path": "a.txt"}                                      | no action 'burn'
            fs    | {"action": "read", "path": "b.txt"}                                      | no plain file
            fs    | {"action": "read", "path": "a\\u0000"}                                   | Nul character
            fs    | {"action": "list", "path": "a.txt"}                                      | no folder
            fs    | {"action": "write", "path": ".", "content": ""}                          | not a plain file
            fs    | {"action": "edit", "path": "a.txt", "old_text": "two", "new_text": "2"}  | more than once
            fs    | {"action": "edit", "path": "a.txt", "old_text": "six", "new_text": "6"}  | not in the file
            http  | {"url": "ftp://site.example.test/"}                                      | must start with http
            http  | {"url": "/apis/a", "headers": "x"}                                       | must be an object
            http  | {"url": "/apis/a", "headers": {"X": "a\\r\\nY: b"}}                       | invalid header
            """)
    void shouldAnswerAWrongCallWithAnErrorAndRecordIt(String tool, String arguments, String words) throws Exception {
        assertThat(toolbox.call("1", tool, arguments).text())
                .startsWith("Error: ")
                .contains(words);
        assertThat(fixture.kinds()).isEqualTo("tool_call tool_result");
        assertThat(fixture.messages.getLast().tool().ending().failed()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"http://site.example.test/apis/echo, site.example.test", "/apis/echo, null"})
    void shouldMakeARequestThroughTheGateway(String url, String proxiedHost) throws Exception {
        gateway.serve(
                "/apis/echo",
                exchange -> fixed(
                                201,
                                exchange.getRequestMethod() + " "
                                        + exchange.getRequestHeaders().getFirst("X-A") + " " + bodyOf(exchange))
                        .handle(exchange));

        ToolResult result = toolbox.call("1", "http", """
                {"url": "%s", "method": "patch", "headers": {"X-A": "b"}, "body": "é"}""".formatted(url));

        assertThat(result.text()).startsWith("HTTP 201\n").endsWith("\n\nPATCH b é");
        assertThat(gateway.hosts).containsExactly(proxiedHost);
    }

    @Test
    void shouldBoundARequestInSizeAndTime() throws Exception {
        gateway.serve("/big", fixed(200, "x".repeat(2 << 20)));
        gateway.serve(
                "/silent",
                _ -> assertThatThrownBy(new CountDownLatch(1)::await).isInstanceOf(InterruptedException.class));

        assertThat(call("http", "url", "http://site.example.test/big").text()).endsWith("[cut after 1048576 bytes]");
        assertThat(call("http", "url", "http://site.example.test/silent", "timeout_seconds", "1")
                        .text())
                .contains("no answer within 1 s");
    }

    @Test
    void shouldSearchAndFetch() throws Exception {
        gateway.serve(
                "/tools/web_search",
                exchange -> fixed(200, """
                {"results": [{"title": "Tea", "url": "https://a.test/", "snippet": %s}]}""".formatted(WorkerJson.write(bodyOf(exchange))))
                        .handle(exchange));
        gateway.serve("/tools/web_fetch", fixed(200, """
                {"url": "https://a.test/", "status": 200, "title": "Tea", "text": "Green", "content_sha256": "ab",
                 "links": [{"text": "More", "url": "https://a.test/more"}]}"""));

        assertThat(call("web_search", "query", "tea").text()).isEqualTo("Tea\nhttps://a.test/\n{\"query\":\"tea\"}");
        assertThat(call("web_fetch", "url", "https://a.test/").text())
                .contains("status 200, SHA-256 ab", "Green", "More: https://a.test/more");
    }

    @ParameterizedTest
    @CsvSource({"web_search, query", "web_fetch, url"})
    void shouldPassOnTheGatewaysRefusal(String tool, String argument) throws Exception {
        gateway.serve("/tools/", fixed(403, "{\"error\": {\"message\": \"Not allowed\"}}"));

        assertThat(call(tool, argument, "https://a.test/")).isEqualTo(new ToolResult("Error: Not allowed", true, null));
    }

    private ToolResult call(String tool, String... namesAndValues) throws InterruptedException {
        JsonFields arguments = JsonFields.EMPTY;
        for (int i = 0; i < namesAndValues.length; i += 2) {
            arguments = arguments.with(namesAndValues[i], namesAndValues[i + 1]);
        }
        return toolbox.call("1", tool, WorkerJson.write(arguments));
    }
}
