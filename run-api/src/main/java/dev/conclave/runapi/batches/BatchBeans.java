package dev.conclave.runapi.batches;

import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** All that batches need. */
@Configuration(proxyBeanMethods = false)
@Import({BatchStore.class, ScoreStore.class, BatchIntake.class, BatchStepper.class, BatchLoop.class, BatchRoutes.class})
public class BatchBeans {}
