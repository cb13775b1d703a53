package dev.conclave.scheduler.settings;

import dev.conclave.kit.document.Suggestions;
import dev.conclave.kit.text.Texts;
import java.util.Collection;

/** There is no backend, workflow or sandbox manager of that name. */
public final class UnknownSettingException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnknownSettingException(String what, String name, Collection<String> known) {
        super("There is no " + what + " '" + Texts.shorten(name, 80) + "'. " + Suggestions.among(name, known));
    }
}
