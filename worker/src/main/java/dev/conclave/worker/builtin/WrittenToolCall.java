package dev.conclave.worker.builtin;

import java.util.List;
import java.util.regex.Pattern;

/**
 * Tells a tool call that a model wrote as text, as it does when its server lacks a parser for the model's own way to
 * call one. Such a text is no answer. Nor is it run, since it may only quote what some file or page said.
 */
final class WrittenToolCall {
    /** How the chat templates of Qwen, Llama, Mistral, DeepSeek, Kimi, Granite, Gemma, gpt-oss and Claude open a call. */
    private static final String MARK = "<(?:\\w+:)?(?:tool_calls?|function_calls?|tool_use|invoke)[ >]|<function="
            + "|<[|｜](?:python_tag|tool[_▁]call|DSML)|\\[TOOL_(?:CALLS|REQUEST)]|```tool_(?:code|call)"
            + "|(?:<\\|\\w+\\|>\\w*+ ?){0,3}to=functions\\.";

    private static final Pattern OPENS_WITH_MARK = Pattern.compile("\\s*+(?:" + MARK + ")");

    private WrittenToolCall() {}

    /** @param tools the names of the agent's tools, without one of which only a reply that opens with a call counts */
    static boolean isIn(String reply, List<String> tools) {
        if (OPENS_WITH_MARK.matcher(reply).lookingAt()) {
            return true;
        }
        if (tools.isEmpty()) {
            return false;
        }
        String name = "(?:" + String.join("|", tools) + ")";
        String named = "\"(?:name|tool|tool_name|function|action)\"\\s*:\\s*\"(?:functions\\.)?" + name + "\"";
        String arguments = "\"(?:arguments|parameters|args|input|action_input)\"\\s*:";
        return Pattern.compile(String.join(
                        "|",
                        "(?<!`)(?:" + MARK + ")(?s:.{0,200}?)\\b" + name + "\\b",
                        named + "\\s*,\\s*" + arguments,
                        arguments + "(?s:.{0,2000}?)" + named,
                        "\\A\\s*\\[?" + name + "\\((?:\\w+=|\\{)",
                        "(?m:^)Action: " + name + "\\s+Action Input:"))
                .matcher(reply)
                .find();
    }
}
