package dev.conclave.runapi.http;

import jakarta.servlet.http.HttpServletRequest;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** For a route that takes no parameter and cannot be undone, where a {@code dry_run} must not be passed over. */
public final class EmptyQuery {
    private EmptyQuery() {}

    public static void require(HttpServletRequest request) {
        String query = request.getQueryString();
        if (query != null && !query.isEmpty()) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "This route takes no parameter.");
        }
    }
}
