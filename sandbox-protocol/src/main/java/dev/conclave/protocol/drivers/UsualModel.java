package dev.conclave.protocol.drivers;

/** A model that an agent may get when it names none. Its exact name is the server's to choose. */
public enum UsualModel {
    CLAUDE,
    GPT,
    CLAUDE_BY_OPENROUTER,
    GPT_BY_OPENROUTER,
    GEMINI
}
