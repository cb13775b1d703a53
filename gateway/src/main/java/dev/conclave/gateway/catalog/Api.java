package dev.conclave.gateway.catalog;

import java.util.Locale;

/** The family of wire formats that a provider speaks. */
public enum Api {
    ANTHROPIC,
    OPENAI;

    /** As the configuration names it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
