package dev.conclave.runapi.access;

import dev.conclave.scheduler.store.OwnerStore;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The beans of this package. */
@Configuration(proxyBeanMethods = false)
@Import({
    OwnerStore.class,
    TokenStore.class,
    TokenService.class,
    CallerResolver.class,
    OpenRequests.class,
    SecurityConfiguration.class,
    CallerArguments.class
})
public class AccessBeans {}
