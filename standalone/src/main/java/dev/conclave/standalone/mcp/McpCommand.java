package dev.conclave.standalone.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.server.ServerException;
import dev.conclave.client.ConclaveException;
import dev.conclave.client.JsonObject;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.standalone.server.Logging;
import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures.SyncToolSpecification;
import io.modelcontextprotocol.server.McpSyncServer;
import io.modelcontextprotocol.server.McpSyncServerExchange;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

@Command(
        name = "mcp",
        description = {
            "Serve Conclave's tools to an MCP client on standard input and output.",
            "It has the rights of its token, and each run needs a budget."
        },
        footerHeading = "%nExample:%n",
        footer = "  conclave mcp --max-cost 5")
public final class McpCommand implements Callable<Integer> {
    private static final int MAX_DEPTH = 16;

    @Mixin
    final Locations locations = new Locations();

    @Option(
            names = "--repo",
            paramLabel = "PATH",
            description = "The checkout that runs work on. Default: the current one.")
    Path checkout = Path.of(".");

    @Option(
            names = "--max-cost",
            paramLabel = "USD",
            converter = OptionTypes.Dollars.class,
            description = "The largest budget that one run may be given.")
    @Nullable
    BigDecimal maxCost;

    @Override
    public Integer call() throws IOException, InterruptedException {
        var closed = new CountDownLatch(1);
        // The SDK does not say when its client has gone.
        var input = new FilterInputStream(locations.process().in()) {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int count = super.read(buffer, offset, length);
                if (count < 0) {
                    closed.countDown();
                }
                return count;
            }
        };
        Logging.QUIET.apply();
        McpSyncServer server = McpServer.sync(
                        new StdioServerTransportProvider(McpJsonDefaults.getMapper(), input, System.out))
                .serverInfo(
                        "conclave",
                        requireNonNullElse(McpCommand.class.getPackage().getImplementationVersion(), "unpackaged"))
                .capabilities(
                        McpSchema.ServerCapabilities.builder().tools(false).build())
                .validateToolInputs(true)
                .tools(specifications(new RunTools(locations, new RunStarter(locations, checkout, maxCost))))
                .build();
        closed.await();
        server.close();
        return 0;
    }

    private static List<SyncToolSpecification> specifications(RunTools tools) throws IOException {
        JsonNode described;
        try (InputStream in = requireNonNull(McpCommand.class.getResourceAsStream("tools.yaml"))) {
            described = Document.parse(new String(in.readAllBytes(), UTF_8), "tools.yaml", MAX_DEPTH)
                    .read(Value::json);
        }
        return described
                .propertyStream()
                .map(entry -> new SyncToolSpecification(
                        toolOf(entry.getKey(), entry.getValue()),
                        (exchange, request) -> answer(tools, exchange, request)))
                .toList();
    }

    private static McpSchema.Tool toolOf(String name, JsonNode described) {
        return McpSchema.Tool.builder(
                        name,
                        McpJsonDefaults.getMapper(),
                        described.path("input").toString())
                .description(described.path("description").asString())
                .annotations(McpSchema.ToolAnnotations.builder()
                        .readOnlyHint(described.has("read_only"))
                        .build())
                .build();
    }

    private static McpSchema.CallToolResult answer(
            RunTools tools, McpSyncServerExchange exchange, McpSchema.CallToolRequest request) {
        JsonObject arguments =
                JsonObject.parse(Json.MAPPER.writeValueAsString(requireNonNullElse(request.arguments(), Map.of())));
        var reports = new AtomicInteger();
        Consumer<String> progress = text -> {
            if (request.progressToken() != null) {
                exchange.progressNotification(
                        McpSchema.ProgressNotification.builder(request.progressToken(), reports.incrementAndGet())
                                .message(text)
                                .build());
            }
        };
        try {
            return McpSchema.CallToolResult.builder()
                    .textContent(tools.call(request.name(), arguments, progress))
                    .isError(false)
                    .build();
        } catch (CommandFailure | ConclaveException | ServerException | IllegalArgumentException | IOException e) {
            return McpSchema.CallToolResult.builder()
                    .addTextContent(FailureHandler.messageOf(e))
                    .isError(true)
                    .build();
        }
    }
}
