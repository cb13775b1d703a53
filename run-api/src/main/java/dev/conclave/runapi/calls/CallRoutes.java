package dev.conclave.runapi.calls;

import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The routes for commands and terminals. */
@Configuration(proxyBeanMethods = false)
@Import({BridgeFinder.class, SandboxConnector.class, ExecRoutes.class, TerminalRoutes.class})
public class CallRoutes {}
