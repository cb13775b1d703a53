package dev.conclave.runapi.lineage;

import dev.conclave.runapi.runfile.RunFile;
import dev.conclave.scheduler.plan.RunPlan;
import java.util.function.UnaryOperator;

/**
 * A run file with all that it inherits written out.
 *
 * @param completion adds to the file's plan what the run takes from its parent
 */
public record RunOrder(RunFile file, UnaryOperator<RunPlan> completion) {}
