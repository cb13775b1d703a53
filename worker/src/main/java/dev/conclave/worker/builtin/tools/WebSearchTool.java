package dev.conclave.worker.builtin.tools;

import dev.conclave.worker.builtin.gateway.GatewayClient;
import dev.conclave.worker.builtin.gateway.Response;
import dev.conclave.worker.json.JsonFields;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Collectors;

/** Has the gateway search the web. */
record WebSearchTool(GatewayClient gateway) implements Tool {
    @Override
    public String summary(JsonFields arguments) {
        return arguments.text("query", "");
    }

    @Override
    public ToolResult run(ToolArguments arguments) throws ToolException, IOException, InterruptedException {
        Response response =
                gateway.post("/tools/web_search", Map.of(), JsonFields.EMPTY.with("query", arguments.text("query")));
        if (!response.isOk()) {
            throw new ToolException(response.reason());
        }
        String hits = response.json().list("results").stream()
                .map(JsonFields::of)
                .map(hit -> hit.text("title", "") + "\n" + hit.text("url", "") + "\n" + hit.text("snippet", ""))
                .collect(Collectors.joining("\n\n"));
        return ToolResult.of(hits.isEmpty() ? "No results on hosts that the network policy allows." : hits);
    }
}
