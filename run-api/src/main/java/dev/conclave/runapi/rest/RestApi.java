package dev.conclave.runapi.rest;

import dev.conclave.runapi.console.ConsoleRoutes;
import dev.conclave.runapi.discovery.Discovery;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.tomcat.autoconfigure.servlet.TomcatServletWebServerAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;

/** The web server and its routes, and nothing else that the class path might offer. */
@Configuration(proxyBeanMethods = false)
@ImportAutoConfiguration({TomcatServletWebServerAutoConfiguration.class, DispatcherServletAutoConfiguration.class})
@Import({
    TokenFilter.class,
    ProblemHandler.class,
    KnownRuns.class,
    Health.class,
    RunRoutes.class,
    SwitchRoutes.class,
    ArtifactRoutes.class,
    AuditRoutes.class,
    StatusRoutes.class,
    ConsoleRoutes.class,
    ConfigRoutes.class,
    Discovery.class
})
@EnableWebMvc
public class RestApi {}
