package dev.conclave.acceptance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A row of {@code make bench}, which selects it by its tag. It may ask for the {@link Scoreboard}. It fails only if
 * the product gives a wrong answer, never for a figure.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Test
@Timeout(value = 1, unit = TimeUnit.HOURS)
@ExtendWith(Scoreboard.Resolver.class)
@interface Benchmark {}
