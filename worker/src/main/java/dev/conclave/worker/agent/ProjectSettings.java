package dev.conclave.worker.agent;

/** How much an agent's CLI takes from its own files in the workspace. At no level can they redirect model calls. */
public enum ProjectSettings {
    NONE,
    /** What is only words for the model: instructions, rules, skills, subagents and commands. */
    INSTRUCTIONS,
    /** Also what runs by itself: settings, hooks and MCP servers. */
    ALL
}
