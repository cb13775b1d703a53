package dev.conclave.bridge.reports;

import java.util.regex.Pattern;

/** Redacts the messages of one attempt, following a private key that is printed as one message a line. */
public final class MultiLineRedactor {
    private static final Pattern OPENING = Pattern.compile("-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----\\s*$");
    private static final Pattern BODY = Pattern.compile("\\s*+[A-Za-z0-9+/=]*+\\s*+");

    private boolean inKey;

    String redact(String content) {
        if (inKey && BODY.matcher(content).matches()) {
            return content.isBlank() ? content : Redactor.MARK;
        }
        inKey = content.contains("-----BEGIN ") && OPENING.matcher(content).find();
        return Redactor.redact(content);
    }
}
