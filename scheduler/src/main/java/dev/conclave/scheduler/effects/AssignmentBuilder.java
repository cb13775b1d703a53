package dev.conclave.scheduler.effects;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.conclave.kit.blobs.BlobReferences;
import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.text.Json;
import dev.conclave.protocol.JobKind;
import dev.conclave.protocol.drivers.DriverCatalog;
import dev.conclave.scheduler.plan.AgentMcp;
import dev.conclave.scheduler.plan.AgentPlan;
import dev.conclave.scheduler.plan.AgentSettings;
import dev.conclave.scheduler.plan.AskRules;
import dev.conclave.scheduler.plan.AttachedUpload;
import dev.conclave.scheduler.plan.Inheritance;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.plan.WorkspacePlan;
import dev.conclave.scheduler.results.RunResults;
import dev.conclave.scheduler.setups.SetupCacheStore;
import dev.conclave.scheduler.state.AgentState;
import dev.conclave.scheduler.state.BilledTime;
import dev.conclave.scheduler.state.Command;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.scheduler.state.Steering;
import dev.conclave.scheduler.store.OutcomeStore;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.Assignment;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Checkout;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.EarlierWork;
import dev.conclave.schemas.GitPolicy;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.Policy;
import dev.conclave.schemas.SandboxMeter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What an agent is told, and what it is allowed, as records for Kafka. */
public final class AssignmentBuilder {
    private final OutcomeStore outcomes;
    private final RunResults results;
    private final SetupCacheStore setups;

    public AssignmentBuilder(OutcomeStore outcomes, RunResults results, SetupCacheStore setups) {
        this.outcomes = outcomes;
        this.results = results;
        this.setups = setups;
    }

    AgentTask task(String runId, RunPlan plan, RunState run, Command.WriteTask order) {
        AgentState agent = run.agent(order.agent()).orElseThrow();
        AgentPlan entry = entryOf(plan, agent);
        return AgentTask.newBuilder()
                .setRunId(runId)
                .setAgent(agent.name())
                .setAttempt(order.attempt())
                .setManager(order.node())
                .setDesired(order.desired())
                .setStopReason(order.stopReason())
                .setStarted(order.started())
                .setTimeoutSeconds(
                        entry.timeoutSeconds() + Steering.of(run, agent).waitedSeconds())
                .setSandbox(entry.sandbox()
                        .on(Objects.requireNonNullElse(
                                agent.outline().backend(), entry.sandbox().backend()))
                        .toSpec())
                .setPolicy(policy(plan, run, agent))
                .setAssignment(assignment(runId, plan, run, agent))
                .build();
    }

    /** The policy comes from the plan and never from the manager's report, so no grant can pass the profile. */
    Grant grant(String runId, RunPlan plan, RunState run, Command.WriteGrant order) {
        AgentState agent = run.agent(order.agent()).orElseThrow();
        return Grant.newBuilder()
                .setTokenSha256(order.tokenSha256())
                .setRunId(runId)
                .setAgent(agent.name())
                .setAttempt(agent.attempt())
                .setPolicy(policy(plan, run, agent))
                .setAssignment(assignment(runId, plan, run, agent))
                .setSpendLimitUsd(spendLimit(plan, agent))
                .setExpiresAt(order.expiresAt())
                .setReportsOnly(order.reportsOnly())
                .setMessages(outcomes.messages(runId, Steering.of(run, agent).liveMessages()))
                .build();
    }

    static ControlState meter(String runId, RunPlan plan, RunState run, BilledTime meter) {
        AgentState agent = run.agent(meter.agent()).orElseThrow();
        return ControlState.newBuilder()
                .setMeter(SandboxMeter.newBuilder()
                        .setRunId(runId)
                        .setAgent(meter.agent())
                        .setAttempt(meter.attempt())
                        .setRevision(meter.reading().revision())
                        .setBackend(meter.backend())
                        .setUsdPerMinute(requireNonNull(plan.prices().get(meter.backend()))
                                .toPlainString())
                        .setUsedMs(meter.reading().usedMs())
                        .setRunningSince(meter.reading().runningSince())
                        .setMaxMs(agent.outline().timeoutSeconds() * 1000L)
                        .setEnded(meter.reading().ended())
                        .setSpendLimitUsd(spendLimit(plan, agent))
                        .build())
                .build();
    }

    private static @Nullable String spendLimit(RunPlan plan, AgentState agent) {
        BigDecimal limit = agent.origin() == null ? plan.panelBudgetUsd() : plan.maxCostUsd();
        return limit == null ? null : limit.stripTrailingZeros().toPlainString();
    }

    private Assignment assignment(String runId, RunPlan plan, RunState run, AgentState agent) {
        AgentSettings settings = entryOf(plan, agent).settings();
        Map<String, String> env = Objects.requireNonNullElse(settings.env(), Map.of());
        List<String> command = Objects.requireNonNullElse(settings.command(), List.of());
        Assignment.Builder assignment = Assignment.newBuilder()
                .setDriver(requireNonNull(settings.driver()))
                .setEnvironment(requireNonNull(settings.environment()))
                .setTask(plan.task())
                .setContext(plan.context())
                .setFiles(settings.runsLocally() ? null : plan.files())
                .setModel(settings.model())
                .setSystemPrompt(settings.systemPrompt())
                .setMaxTurns(requireNonNull(settings.maxTurns()))
                .setTemperature(settings.temperature())
                .setMaxTokens(settings.maxTokens())
                .setTools(Objects.requireNonNullElse(settings.tools(), List.of()))
                .setEnv(env.isEmpty() ? null : Json.MAPPER.writeValueAsString(env))
                .setWorkingDirectory(settings.workingDirectory())
                .setCommand(command.isEmpty() ? null : Json.MAPPER.writeValueAsString(command))
                .setOutput(settings.output())
                .setOptions(settings.options())
                .setReasoningEffort(settings.reasoningEffort())
                .setProjectSettings(settings.projectSettings())
                .setMcp(mcpOf(plan, agent).toJson())
                .setOutputSchema(settings.outputSchema());
        WorkspacePlan workspace = plan.workspace();
        if (workspace != null && !settings.runsLocally()) {
            Checkout checkout = CheckoutBuilder.of(runId, plan, run, agent, outcomes.agents(runId));
            if (agent.does(JobKind.PREPARE) && checkout.getSnapshot() == null) {
                checkout.setCachedSetups(setups.offeredTo(runId, plan));
            }
            assignment.setCheckout(checkout);
            if (settings.workingDirectory() == null) {
                assignment.setWorkingDirectory(workspace.directory());
            }
            if (workspace.source() != null && agent.origin() == null && takesSystemPrompt(settings)) {
                String briefing = CheckoutBuilder.briefing(
                        workspace, checkout, plan.access().git());
                assignment.setSystemPrompt(
                        settings.systemPrompt() == null ? briefing : settings.systemPrompt() + "\n\n" + briefing);
            }
        }
        if (agent.does(JobKind.PREPARE)) {
            return assignment.setTask("Prepare the workspace").build();
        }
        AgentState.Origin origin = agent.origin();
        if (origin == null || origin.job() == null) {
            assignment.setAttachments(
                    plan.attachments().stream().map(AttachedUpload::toRecord).toList());
        }
        if (origin == null) {
            assignment
                    .setMessages(
                            outcomes.messages(runId, Steering.of(run, agent).earlyMessages()))
                    .setEarlier(plan.forkOf(agent.name())
                            .map(fork -> new EarlierWork(fork.transcript(), fork.summary(), fork.conclusion()))
                            .orElse(null));
            return withPreviousResults(assignment, runId, run, agent).build();
        }
        JudgeRequest request = outcomes.judgeRequests(runId, origin.round()).get(origin.index());
        if (settings.outputSchema() == null) {
            assignment.setOutputSchema(request.getOutputSchema());
        }
        return assignment
                .setTask(request.getTask())
                .setPreviousResults(request.getPreviousResults())
                .setResultBlobs(request.getResultBlobs())
                .build();
    }

    /** A large answer goes as a reference, which the worker fetches, so that no panel's output is ever in memory here. */
    private Assignment.Builder withPreviousResults(
            Assignment.Builder assignment, String runId, RunState run, AgentState agent) {
        List<AgentState> predecessors = agent.outline().after().stream()
                .map(name -> run.agent(name).orElseThrow())
                .toList();
        if (predecessors.isEmpty()) {
            int round = run.panel().openedIn();
            return round == 0 ? assignment : assignment.setPreviousResults(outcomes.briefing(runId, round));
        }
        List<Candidate> earlier = results.candidates(runId, predecessors);
        return assignment
                .setPreviousResults(Json.MAPPER.writeValueAsString(
                        earlier.stream().map(PlainJson::of).toList()))
                .setResultBlobs(earlier.stream()
                        .flatMap(result -> BlobReferences.in(result).stream())
                        .distinct()
                        .toList());
    }

    private static AgentPlan entryOf(RunPlan plan, AgentState agent) {
        AgentState.Origin origin = agent.origin();
        if (origin == null) {
            return plan.agent(agent.name());
        }
        return origin.job() == null
                ? requireNonNull(plan.judge())
                : requireNonNull(plan.workspace()).jobs();
    }

    private static AgentMcp mcpOf(RunPlan plan, AgentState agent) {
        AgentSettings settings = entryOf(plan, agent).settings();
        return agent.origin() != null || settings.runsLocally()
                ? AgentMcp.NONE
                : AgentMcp.of(settings.mcp(), plan.access().mcp());
    }

    private static boolean takesSystemPrompt(AgentSettings settings) {
        return DriverCatalog.find(requireNonNull(settings.driver()))
                .filter(driver -> driver.keys().contains("system_prompt"))
                .isPresent();
    }

    /** Setup and checks run the repository's code, which has no reason to push. */
    private static Policy policy(RunPlan plan, RunState run, AgentState agent) {
        Policy policy = plan.access().toPolicy();
        policy.setMcp(mcpOf(plan, agent).toPolicy());
        Steering steering = Steering.of(run, agent);
        policy.setApproved(steering.entries(true));
        policy.setDeny(steering.entries(false));
        AskRules ask = plan.ask();
        if (ask != null) {
            policy.setMayAsk(requireNonNullElse(steering.onlyAskable(), ask.hosts()));
            policy.setAskSeconds(ask.seconds());
        }
        GitPolicy git = policy.getGit();
        if (git != null && (agent.does(JobKind.PREPARE) || agent.does(JobKind.CHECK))) {
            git.setReadOnly(true);
        }
        if (git != null && agent.does(JobKind.PULL_REQUEST)) {
            git.setLabels(requireNonNull(plan.workspace()).labels());
            Optional.ofNullable(plan.inheritance())
                    .map(Inheritance::pullRequest)
                    .ifPresent(earlier -> git.setInheritedBranch(earlier.branch()));
        }
        return policy;
    }
}
