package dev.conclave.runapi.intake;

import dev.conclave.kit.document.Problem;
import dev.conclave.kit.text.Texts;
import dev.conclave.runapi.access.Caller;

/** The run's profile is not among its owner's. It says the same whether or not the profile exists. */
public final class ForbiddenProfileException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Problem problem;

    ForbiddenProfileException(String profile, Caller owner) {
        String advice = owner.profiles().isEmpty()
                ? "ask an admin for a profile"
                : "use one of: " + String.join(", ", owner.profiles());
        problem = new Problem(
                "run file",
                0,
                "profile",
                "'" + Texts.shorten(profile, 80) + "' is not given to " + owner.id() + "; " + advice);
    }

    public Problem problem() {
        return problem;
    }
}
