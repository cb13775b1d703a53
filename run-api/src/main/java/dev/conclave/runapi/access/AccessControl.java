package dev.conclave.runapi.access;

import dev.conclave.runapi.store.Owners;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The beans of this package. */
@Configuration(proxyBeanMethods = false)
@Import({
    Owners.class,
    TokenStore.class,
    TokenRegister.class,
    Logins.class,
    OpenCalls.class,
    FrontDoor.class,
    CallerArguments.class
})
public class AccessControl {}
