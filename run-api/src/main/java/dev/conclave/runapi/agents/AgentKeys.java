package dev.conclave.runapi.agents;

import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.drivers.DriverCatalog;
import dev.conclave.scheduler.plan.AgentSettings;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads the keys that shape an agent, each on its own. {@link AgentResolver} judges how they fit together. */
public final class AgentKeys {
    private static final List<String> TOOLS = List.of("shell", "fs", "http", "browser", "web_search", "web_fetch");
    private static final List<String> DIALECTS = Stream.concat(
                    Stream.of("text", "jsonl"), DriverCatalog.dialects().stream())
            .toList();
    private static final List<String> PROJECT_SETTINGS = List.of("instructions", "all", "none");
    private static final Pattern MODEL = Pattern.compile("[!-~&&[^-]][!-~]{0,199}");
    private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    /** Linux refuses to start a program with an argument or a variable of 128 KiB. */
    private static final int MAX_ARGUMENT_BYTES = 120 * 1024;

    private AgentKeys() {}

    public static AgentSettings read(Value agent) {
        return new AgentSettings(
                agent.get("driver").oneOf(DriverCatalog.names()).orElse(null),
                agent.get("environment")
                        .oneOf(List.of(AgentSettings.SANDBOX, AgentSettings.LOCAL))
                        .orElse(null),
                model(agent.get("model")),
                agent.get("role").oneOf(RolePrompts.ALL).orElse(null),
                agent.get("system_prompt").textOrNull(),
                agent.get("max_turns").integer(1, 100_000).orElse(null),
                agent.get("temperature")
                        .decimal(BigDecimal.ZERO, BigDecimal.TWO)
                        .map(BigDecimal::doubleValue)
                        .orElse(null),
                agent.get("max_tokens").integer(1, 10_000_000).orElse(null),
                given(agent.get("tools")).map(AgentKeys::tools).orElse(null),
                given(agent.get("env")).map(AgentKeys::env).orElse(null),
                agent.get("working_directory")
                        .parse(WorkspacePaths::normalise)
                        .filter(path -> !path.isEmpty())
                        .orElse(null),
                given(agent.get("command")).map(AgentKeys::command).orElse(null),
                agent.get("output").oneOf(DIALECTS).orElse(null),
                given(agent.get("options")).map(AgentKeys::options).orElse(null),
                given(agent.get("output_schema")).map(AgentKeys::outputSchema).orElse(null),
                agent.get("reasoning_effort").oneOf(DriverCatalog.EFFORTS).orElse(null),
                agent.get("project_settings").oneOf(PROJECT_SETTINGS).orElse(null),
                given(agent.get("mcp")).map(McpKeys::choice).orElse(null));
    }

    public static @Nullable String model(Value model) {
        return model.parse(name -> {
                    if (!MODEL.matcher(name).matches()) {
                        throw new IllegalArgumentException(
                                "is not a model's name; write the provider's own, such as claude-sonnet-5-6");
                    }
                    return name;
                })
                .orElse(null);
    }

    private static Optional<Value> given(Value value) {
        return Optional.of(value).filter(Value::isPresent);
    }

    private static List<String> tools(Value tools) {
        return tools.list().stream()
                .flatMap(tool -> tool.oneOf(TOOLS).stream())
                .distinct()
                .toList();
    }

    private static Map<String, String> env(Value env) {
        var variables = new LinkedHashMap<String, String>();
        env.entries().forEach((name, value) -> {
            if (!VARIABLE.matcher(name).matches()) {
                value.problem("is not a variable's name; use letters, digits and _, and do not start with a digit");
            } else if (name.startsWith("CONCLAVE_")) {
                value.problem("is reserved, as is every name that starts with CONCLAVE_; choose another");
            }
            variables.put(name, passable(value, value.text("")));
        });
        return variables;
    }

    public static List<String> command(Value command) {
        List<String> words = arguments(command);
        if (words.isEmpty() || words.getFirst().isBlank()) {
            command.problem("names no program; write a list such as [sh, -c, \"wc -l data.csv\"]");
        }
        return words;
    }

    private static String options(Value options) {
        var given = new LinkedHashMap<String, Object>();
        given(options.get("args")).ifPresent(args -> given.put("args", arguments(args)));
        given(options.get("detach")).ifPresent(detach -> given.put("detach", detach.flag(false)));
        return Json.MAPPER.writeValueAsString(given);
    }

    private static List<String> arguments(Value list) {
        return list.list().stream().map(word -> passable(word, word.text())).toList();
    }

    private static String passable(Value place, String text) {
        if (text.indexOf(0) >= 0) {
            place.problem("has a NUL character, which no program can be given; remove it");
        } else if (Texts.exceeds(text, MAX_ARGUMENT_BYTES)) {
            place.problem("is over 120 KiB, which is too long to pass to a program; put the text in files");
        }
        return text;
    }

    private static String outputSchema(Value schema) {
        JsonNode json = schema.json();
        OutputSchemaCheck.faultOf(json).ifPresent(schema::problem);
        return Json.MAPPER.writeValueAsString(json);
    }
}
