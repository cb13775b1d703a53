package dev.conclave.runapi.rest;

import dev.conclave.runapi.access.AccessBeans;
import dev.conclave.runapi.batches.BatchBeans;
import dev.conclave.runapi.calls.CallRoutes;
import dev.conclave.runapi.console.ConsoleRoutes;
import dev.conclave.runapi.discovery.DiscoveryBeans;
import dev.conclave.runapi.housekeeping.HousekeepingBeans;
import dev.conclave.runapi.http.AuditServiceClient;
import dev.conclave.runapi.http.RunLookup;
import dev.conclave.runapi.lineage.RunOrders;
import dev.conclave.runapi.settings.SettingsRoutes;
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
    AccessBeans.class,
    ProblemHandler.class,
    RunLookup.class,
    RunObjectWriter.class,
    SettingsRoutes.class,
    RepositoryRoutes.class,
    MetricsRoute.class,
    RunRoutes.class,
    BatchBeans.class,
    SwitchRoutes.class,
    SteeringRoutes.class,
    RunOrders.class,
    ArtifactRoutes.class,
    AuditServiceClient.class,
    AuditRoutes.class,
    HousekeepingBeans.class,
    TokenRoutes.class,
    StatusRoutes.class,
    CallRoutes.class,
    ConsoleRoutes.class,
    ConfigRoutes.class,
    DiscoveryBeans.class
})
@EnableWebMvc
public class RestApi {}
