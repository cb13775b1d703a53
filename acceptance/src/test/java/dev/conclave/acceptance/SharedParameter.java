package dev.conclave.acceptance;

import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives every test of a JVM the same instance of a type. It is made for the first that asks, and closed after the last test. */
abstract class SharedParameter implements ParameterResolver {
    private final Class<? extends AutoCloseable> type;

    SharedParameter(Class<? extends AutoCloseable> type) {
        this.type = type;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == type;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        // With several JVMs, each class has a root context of its own.
        return context.getStore(ExtensionContext.StoreScope.LAUNCHER_SESSION, ExtensionContext.Namespace.GLOBAL)
                .computeIfAbsent(type);
    }
}
