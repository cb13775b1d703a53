package dev.conclave.runapi.access;

import dev.conclave.kit.text.Texts;
import java.util.Set;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.ErrorResponseException;

/** The ways in which a request is turned away. Each becomes a problem document. */
public final class AccessErrors {
    private AccessErrors() {}

    public static ErrorResponseException unauthorized(String detail) {
        ErrorResponseException refusal = of(HttpStatus.UNAUTHORIZED, detail);
        refusal.getHeaders().set(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
        return refusal;
    }

    /** The same for a run that does not exist and for one that is another's. */
    public static ErrorResponseException noSuchRun(String id) {
        return of(HttpStatus.NOT_FOUND, "There is no run '" + Texts.shorten(id, 80) + "'.");
    }

    static ErrorResponseException unknownToken() {
        return unauthorized("The token is missing or wrong. Send 'Authorization: Bearer TOKEN', with a token from"
                + " 'conclave token create' or the one in admin.token in the server's home.");
    }

    static ErrorResponseException noRule(Set<String> otherMethods) {
        if (otherMethods.isEmpty()) {
            return of(HttpStatus.NOT_FOUND, "There is no such route. /openapi.json lists them all.");
        }
        String allowed = String.join(", ", otherMethods);
        ErrorResponseException refusal = of(HttpStatus.METHOD_NOT_ALLOWED, "This route takes only " + allowed + ".");
        refusal.getHeaders().set(HttpHeaders.ALLOW, allowed);
        return refusal;
    }

    static ErrorResponseException of(HttpStatus status, String detail) {
        return new ErrorResponseException(status, ProblemDetail.forStatusAndDetail(status, Texts.clean(detail)), null);
    }
}
