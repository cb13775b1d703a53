package dev.conclave.worker.builtin.tools;

import dev.conclave.worker.builtin.gateway.GatewayClient;
import dev.conclave.worker.builtin.gateway.Response;
import dev.conclave.worker.builtin.text.Clip;
import dev.conclave.worker.json.JsonFields;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Has the gateway fetch a page and turn it into text. */
record WebFetchTool(GatewayClient gateway) implements Tool {
    @Override
    public String summary(JsonFields arguments) {
        return arguments.text("url", "");
    }

    @Override
    public ToolResult run(ToolArguments arguments) throws ToolException, IOException, InterruptedException {
        int offset = arguments.offset();
        Response response =
                gateway.post("/tools/web_fetch", Map.of(), JsonFields.EMPTY.with("url", arguments.text("url")));
        if (!response.isOk()) {
            throw new ToolException(response.reason());
        }
        JsonFields page = response.json();
        int status = Objects.requireNonNullElse(page.integer("status"), response.status());
        String links = page.list("links").stream()
                .map(JsonFields::of)
                .map(link -> "\n" + link.text("text", "") + ": " + link.text("url", ""))
                .collect(Collectors.joining());
        String text = page.text("text", "")
                + (page.isTrue("truncated") ? "\n[the gateway cut the page here]" : "")
                + (links.isEmpty() ? "" : "\n\nLinks:" + links);
        return new ToolResult(
                page.text("title", "") + "\n" + page.text("url", "") + " (status " + status + ", SHA-256 "
                        + page.text("content_sha256", "") + ")\n\n" + Clip.page(text, offset, Toolbox.PAGE_CHARACTERS),
                status >= 400,
                null);
    }
}
