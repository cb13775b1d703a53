package dev.conclave.protocol.drivers;

import dev.conclave.protocol.drivers.AgentProgram.NativeBuild;
import dev.conclave.protocol.drivers.DriverDescriptor.Trait;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The one list of drivers. {@code docs/guides/add-a-driver.md} says how to add one. */
public final class DriverCatalog {
    /** Every value of {@code reasoning_effort}, from the least to the most. */
    public static final List<String> EFFORTS = List.of("none", "minimal", "low", "medium", "high", "xhigh", "max");

    private static final List<String> NONE = List.of();
    private static final List<String> ARGS = List.of("args");
    private static final List<UsualModel> ANY_MODEL =
            List.of(UsualModel.CLAUDE, UsualModel.GPT, UsualModel.CLAUDE_BY_OPENROUTER, UsualModel.GEMINI);

    /** The first is the default. */
    public static final List<DriverDescriptor> ALL = List.of(
            new DriverDescriptor(
                    "builtin",
                    "Built-in agent",
                    "builtin.BuiltinDriver",
                    keys("model system_prompt max_turns temperature max_tokens reasoning_effort tools"),
                    NONE,
                    EFFORTS,
                    ANY_MODEL,
                    Set.of(Trait.RUNS_LOCALLY),
                    null),
            new DriverDescriptor(
                    "claude-code",
                    "Claude Code",
                    "claude.ClaudeCodeDriver",
                    keys("model system_prompt max_turns max_tokens reasoning_effort project_settings options"),
                    ARGS,
                    List.of("low", "medium", "high", "xhigh", "max"),
                    List.of(UsualModel.CLAUDE, UsualModel.CLAUDE_BY_OPENROUTER),
                    Set.of(Trait.LENDS_DIALECT),
                    new AgentProgram(
                            "claude",
                            "@anthropic-ai/claude-code",
                            new NativeBuild("@anthropic-ai/claude-code-linux-{cpu}", "claude", NONE))),
            new DriverDescriptor(
                    "codex",
                    "Codex",
                    "codex.CodexDriver",
                    keys("model system_prompt max_turns reasoning_effort project_settings options"),
                    ARGS,
                    EFFORTS,
                    List.of(UsualModel.GPT, UsualModel.GPT_BY_OPENROUTER),
                    Set.of(Trait.LENDS_DIALECT),
                    new AgentProgram(
                            "codex",
                            "@openai/codex",
                            new NativeBuild(
                                    "@openai/codex-linux-{cpu}/vendor/{machine}-unknown-linux-musl",
                                    "bin/codex",
                                    List.of("codex-code-mode-host")))),
            new DriverDescriptor(
                    "opencode",
                    "OpenCode",
                    "acp.OpenCodeDriver",
                    keys("model system_prompt max_turns options"),
                    ARGS,
                    NONE,
                    ANY_MODEL,
                    Set.of(),
                    new AgentProgram(
                            "opencode", "opencode-ai", new NativeBuild("opencode-linux-{cpu}", "bin/opencode", NONE))),
            new DriverDescriptor(
                    "gemini-cli",
                    "Gemini CLI",
                    "acp.GeminiCliDriver",
                    keys("model system_prompt max_turns options"),
                    ARGS,
                    NONE,
                    List.of(UsualModel.GEMINI),
                    Set.of(),
                    new AgentProgram("gemini", "@google/gemini-cli", null)),
            new DriverDescriptor(
                    "qwen-code",
                    "Qwen Code",
                    "acp.QwenCodeDriver",
                    keys("model system_prompt max_turns options"),
                    ARGS,
                    NONE,
                    List.of(UsualModel.CLAUDE, UsualModel.CLAUDE_BY_OPENROUTER, UsualModel.GEMINI),
                    Set.of(),
                    new AgentProgram("qwen", "@qwen-code/qwen-code", null)),
            new DriverDescriptor(
                    "acp",
                    "Any ACP agent",
                    "acp.AcpDriver",
                    keys("command system_prompt max_turns"),
                    NONE,
                    NONE,
                    List.of(),
                    Set.of(Trait.NEEDS_COMMAND),
                    null),
            new DriverDescriptor(
                    "command",
                    "Shell command",
                    "command.CommandDriver",
                    keys("command output"),
                    NONE,
                    NONE,
                    List.of(),
                    Set.of(Trait.NEEDS_COMMAND),
                    null),
            new DriverDescriptor(
                    "shell",
                    "Shell",
                    "shell.ShellDriver",
                    keys("command model options"),
                    List.of("detach"),
                    NONE,
                    List.of(),
                    Set.of(Trait.SERVES_PERSON),
                    null));

    private DriverCatalog() {}

    public static Optional<DriverDescriptor> find(String name) {
        for (DriverDescriptor driver : ALL) {
            if (driver.name().equals(name)) {
                return Optional.of(driver);
            }
        }
        return Optional.empty();
    }

    public static List<String> names() {
        return ALL.stream().map(DriverDescriptor::name).toList();
    }

    /** The drivers whose dialect a command may print. */
    public static List<String> dialects() {
        return ALL.stream()
                .filter(driver -> driver.has(Trait.LENDS_DIALECT))
                .map(DriverDescriptor::name)
                .toList();
    }

    private static List<String> keys(String names) {
        return List.of(names.split(" ", -1));
    }
}
