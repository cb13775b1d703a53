package dev.conclave.worker.builtin;

import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.TaskAttachment;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.answers.Prompts;
import dev.conclave.worker.builtin.gateway.GatewayClient;
import dev.conclave.worker.builtin.models.CallSettings;
import dev.conclave.worker.builtin.models.Model;
import dev.conclave.worker.builtin.models.ModelException;
import dev.conclave.worker.builtin.tools.Toolbox;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Conclave's own agent. With {@code environment: local} it has no tools, and so starts nothing. */
public final class BuiltinDriver implements Driver {
    private @Nullable AgentLoop loop;

    @Override
    public Outcome run(Session session) throws IOException, InterruptedException {
        WorkerAssignment assignment = session.assignment();
        assignment.requireKnownOptions();
        String name = assignment.model();
        if (name == null) {
            throw new SetupException("The agent has no model. Give it one, or set default_model in the configuration.");
        }
        boolean local = assignment.isLocal();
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
                    imagesOf(assignment),
                    "conclave-" + Integer.toHexString((assignment.run() + "/" + assignment.agent()).hashCode()),
                    assignment.fields().number("temperature"),
                    assignment.maxTokens(),
                    assignment.reasoningEffort());
            Model model = Model.find(settings, new GatewayClient(session.gateway()), session.transcript());
            loop = new AgentLoop(session, model, toolbox, tools);
            return loop.run();
        } catch (ModelException e) {
            return e.outcome();
        }
    }

    @Override
    public void saveConversation(Session session, Path folder) throws IOException {
        if (loop != null) {
            loop.saveConversation(folder);
        }
    }

    private static List<CallSettings.Image> imagesOf(WorkerAssignment assignment) throws IOException {
        var images = new ArrayList<CallSettings.Image>();
        for (TaskAttachment image : assignment.images()) {
            images.add(new CallSettings.Image(requireNonNull(image.imageType()), image.base64()));
        }
        return images;
    }
}
