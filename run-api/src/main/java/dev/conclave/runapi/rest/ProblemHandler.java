package dev.conclave.runapi.rest;

import dev.conclave.kit.blobs.BlobStoreUnavailableException;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.Problem;
import dev.conclave.kit.text.Texts;
import dev.conclave.runapi.access.AccessErrors;
import dev.conclave.runapi.access.RuleFilter;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.runapi.intake.ConflictException;
import dev.conclave.runapi.intake.ForbiddenProfileException;
import dev.conclave.runapi.intake.OverLimitException;
import dev.conclave.runapi.runfile.RefusedException;
import dev.conclave.scheduler.cluster.UnavailableException;
import dev.conclave.scheduler.lineage.UnfitParentException;
import dev.conclave.scheduler.settings.UnknownSettingException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import org.apache.tomcat.util.http.InvalidParameterException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.RecoverableDataAccessException;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.TransactionException;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Turns every exception into a problem document. */
@RestControllerAdvice
final class ProblemHandler {
    private static final Logger LOG = LoggerFactory.getLogger(ProblemHandler.class);

    @ExceptionHandler
    ResponseEntity<byte[]> onException(Exception fault, HttpServletRequest request, HttpServletResponse response)
            throws Exception {
        if (response.isCommitted()) {
            throw fault; // The server then breaks the connection, so that half a reply is not taken for a whole one.
        }
        response.resetBuffer();
        Exception cause = RuleFilter.hasLapsed(request)
                ? AccessErrors.unauthorized("The token was revoked, or expired, while the request was open.")
                : fault;
        return switch (cause) {
            case RefusedException refused -> withErrors(statusOf(refused.reason()), refused.problems());
            case InvalidDocumentException invalid -> withErrors(HttpStatus.BAD_REQUEST, invalid.problems());
            case ForbiddenProfileException forbidden -> withErrors(HttpStatus.FORBIDDEN, List.of(forbidden.problem()));
            case ConflictException conflict ->
                JsonResponses.problem(HttpStatus.CONFLICT, String.valueOf(conflict.getMessage()), List.of());
            case InvalidParameterException _ ->
                JsonResponses.problem(
                        HttpStatus.BAD_REQUEST,
                        "The query cannot be read. Give each parameter a name, and percent-encode its value as UTF-8.",
                        List.of());
            case UnfitParentException unfit ->
                JsonResponses.problem(statusOf(unfit.reason()), String.valueOf(unfit.getMessage()), List.of());
            case OverLimitException over -> overLimit(over, response);
            case UnknownSettingException unknown ->
                JsonResponses.problem(HttpStatus.NOT_FOUND, String.valueOf(unknown.getMessage()), List.of());
            case UnavailableException away -> unavailable(String.valueOf(away.getMessage()), response);
            case BlobStoreUnavailableException away -> {
                LOG.warn("{}", away.getMessage());
                yield unavailable("The blob store does not answer. Try again once it is back.", response);
            }
            case TransactionException _,
                    DataAccessResourceFailureException _,
                    TransientDataAccessException _,
                    RecoverableDataAccessException _ ->
                unavailable("The database does not answer. Try again once it is back.", response);
            case ErrorResponse known -> {
                known.getHeaders().forEach((name, values) -> values.forEach(value -> response.addHeader(name, value)));
                yield JsonResponses.problem(
                        known.getStatusCode(), String.valueOf(known.getBody().getDetail()), List.of());
            }
            default -> {
                LOG.atError()
                        .addKeyValue("method", request.getMethod())
                        .addKeyValue("path", request.getRequestURI())
                        .setCause(fault)
                        .log("A request failed");
                yield JsonResponses.problem(
                        HttpStatus.INTERNAL_SERVER_ERROR,
                        "The request failed. The server's log has the cause.",
                        List.of());
            }
        };
    }

    private static ResponseEntity<byte[]> withErrors(HttpStatus status, List<Problem> problems) {
        String more = problems.size() > 1 ? " (and " + (problems.size() - 1) + " more)" : "";
        return JsonResponses.problem(status, Texts.clean(problems.getFirst() + more), problems);
    }

    private static ResponseEntity<byte[]> overLimit(OverLimitException over, HttpServletResponse response) {
        String detail = String.valueOf(over.getMessage());
        if (over.limit() == OverLimitException.Limit.BUDGET) {
            return JsonResponses.problem(HttpStatus.PAYMENT_REQUIRED, detail, List.of());
        }
        response.setHeader(HttpHeaders.RETRY_AFTER, "10");
        return JsonResponses.problem(HttpStatus.TOO_MANY_REQUESTS, detail, List.of());
    }

    private static ResponseEntity<byte[]> unavailable(String detail, HttpServletResponse response) {
        response.setHeader(HttpHeaders.RETRY_AFTER, "2");
        return JsonResponses.problem(HttpStatus.SERVICE_UNAVAILABLE, detail, List.of());
    }

    private static HttpStatus statusOf(RefusedException.Reason reason) {
        return switch (reason) {
            case INVALID -> HttpStatus.BAD_REQUEST;
            case TOO_WIDE -> HttpStatus.FORBIDDEN;
            case TOO_LARGE -> HttpStatus.CONTENT_TOO_LARGE;
        };
    }

    private static HttpStatus statusOf(UnfitParentException.Reason reason) {
        return switch (reason) {
            case UNKNOWN -> HttpStatus.NOT_FOUND;
            case WRONG_STATE -> HttpStatus.CONFLICT;
            case EXPIRED -> HttpStatus.GONE;
        };
    }
}
