package dev.conclave.worker.builtin;

import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.answers.Prompts;
import dev.conclave.worker.builtin.gateway.GatewayClient;
import dev.conclave.worker.builtin.models.CallSettings;
import dev.conclave.worker.builtin.models.Model;
import dev.conclave.worker.builtin.models.ModelException;
import dev.conclave.worker.builtin.tools.Toolbox;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** Conclave's own agent. With {@code environment: local} it has no tools, and so starts nothing. */
public final class BuiltinDriver implements Driver {
    @Override
    public Outcome run(Session session) throws IOException, InterruptedException {
        WorkerAssignment assignment = session.assignment();
        assignment.requireOptionsAmong(Set.of());
        String name = assignment.model();
        if (name == null) {
            throw new SetupException("The agent has no model. Give it one, or set default_model in the configuration.");
        }
        boolean local = assignment.fields().text("environment", "").equals("local");
        List<String> tools = local
                ? List.of()
                : assignment.fields().list("tools").stream()
                        .map(WorkerJson::asText)
                        .toList();
        try (var toolbox = Toolbox.of(tools, session)) {
            var settings = new CallSettings(
                    name,
                    Prompts.instructions(assignment),
                    toolbox.definitions(),
                    assignment.fields().number("temperature"),
                    assignment.maxTokens());
            Model model = Model.find(settings, new GatewayClient(session.gateway()), session.transcript());
            return new AgentLoop(session, model, toolbox, local).run();
        } catch (ModelException e) {
            return e.outcome();
        }
    }
}
