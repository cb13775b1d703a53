package dev.conclave.runapi.discovery;

import dev.conclave.runapi.registry.RegistryRoutes;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The routes that describe the API and the topics. */
@Configuration(proxyBeanMethods = false)
@Import({RegistryRoutes.class, DescriptionRoutes.class})
public class DiscoveryBeans {}
