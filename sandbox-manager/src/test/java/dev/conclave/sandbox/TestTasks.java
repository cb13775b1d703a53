package dev.conclave.sandbox;

import dev.conclave.sandbox.backend.TestMachine;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.Assignment;
import dev.conclave.schemas.Policy;

/** Tasks as the scheduler writes them. */
public final class TestTasks {
    private TestTasks() {}

    public static AgentTask.Builder task(String run) {
        return AgentTask.newBuilder()
                .setRunId(run)
                .setAgent("a")
                .setAttempt(1)
                .setManager("node")
                .setDesired("running")
                .setTimeoutSeconds(600)
                .setSandbox(TestMachine.spec("auto", "none").build())
                .setPolicy(Policy.newBuilder()
                        .setProfile("default")
                        .setNetworkMode("private")
                        .build())
                .setAssignment(Assignment.newBuilder()
                        .setDriver("command")
                        .setEnvironment("sandbox")
                        .setTask("the task")
                        .setMaxTurns(1)
                        .build());
    }
}
