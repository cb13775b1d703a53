package dev.conclave.audit.http;

import dev.conclave.audit.query.InvalidQueryException;
import dev.conclave.audit.query.InvalidQueryException.Fault;
import dev.conclave.kit.text.Json;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.apache.tomcat.util.http.InvalidParameterException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.http.HttpStatus;
import org.springframework.transaction.TransactionException;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import tools.jackson.databind.node.ObjectNode;

/** Answers every fault with a problem document (RFC 9457). */
@ControllerAdvice
class AuditProblemHandler {
    private static final Logger LOG = LoggerFactory.getLogger(AuditProblemHandler.class);

    @ExceptionHandler
    void answer(Exception fault, HttpServletResponse response) throws Exception {
        if (response.isCommitted()) {
            // The server then breaks the connection, which tells the client that what it has is not all.
            throw fault;
        }
        response.reset();
        if (fault instanceof InvalidQueryException invalid) {
            send(response, HttpStatus.BAD_REQUEST, String.valueOf(invalid.getMessage()), invalid.faults());
        } else if (fault instanceof InvalidParameterException) {
            send(response, HttpStatus.BAD_REQUEST, "The query is not percent-encoded UTF-8.", List.of());
        } else if (fault instanceof ErrorResponse refusal) {
            refusal.getHeaders().toSingleValueMap().forEach(response::setHeader);
            HttpStatus status = HttpStatus.valueOf(refusal.getStatusCode().value());
            send(response, status, String.valueOf(refusal.getBody().getDetail()), List.of());
        } else if (isOutage(fault)) {
            send(response, HttpStatus.SERVICE_UNAVAILABLE, "The audit database is away. Try again shortly.", List.of());
        } else {
            LOG.error("Could not answer a request", fault);
            send(response, HttpStatus.INTERNAL_SERVER_ERROR, "The audit service failed. Its log says why.", List.of());
        }
    }

    static boolean isOutage(Exception fault) {
        return fault instanceof DataAccessResourceFailureException
                || fault instanceof TransientDataAccessException
                || fault instanceof TransactionException;
    }

    static void send(HttpServletResponse response, HttpStatus status, String detail, List<Fault> faults)
            throws IOException {
        ObjectNode problem = Json.MAPPER
                .createObjectNode()
                .put("type", "about:blank")
                .put("title", status.getReasonPhrase())
                .put("status", status.value())
                .put("detail", detail);
        if (!faults.isEmpty()) {
            problem.putPOJO("errors", faults);
        }
        response.setStatus(status.value());
        ResponseWriter.json(response, "application/problem+json", problem);
    }
}
