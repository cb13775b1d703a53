package dev.conclave.audit.http;

import dev.conclave.kit.service.Platform;
import dev.conclave.kit.tokens.Tokens;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;

/** Every route, behind the service token. */
@Configuration(proxyBeanMethods = false)
@Import({StreamRoutes.class, QueryRoutes.class, EvidenceRoutes.class, BlobUsageRoutes.class, AuditProblemHandler.class})
public class AuditHttpBeans {
    @Bean
    Filter serviceTokenFilter(Platform platform) {
        return (request, reply, chain) -> {
            var response = (HttpServletResponse) reply;
            response.setHeader("X-Content-Type-Options", "nosniff");
            response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
            String authorization = ((HttpServletRequest) request).getHeader(HttpHeaders.AUTHORIZATION);
            if (Tokens.isBearer(authorization, platform.serviceToken())) {
                chain.doFilter(request, response);
            } else {
                response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
                AuditProblemHandler.send(
                        response,
                        HttpStatus.UNAUTHORIZED,
                        "This port takes only the service token. Send your request to the REST API.",
                        List.of());
            }
        };
    }
}
