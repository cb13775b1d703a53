package dev.conclave.worker.acp;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Qwen Code. Its system settings outrank a repository's own. */
public final class QwenCodeDriver extends AcpDriver {
    /** Memory and suggestions would each add a model call to every turn. */
    private static final String SETTINGS = """
            {"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false},
             "memory": {"enableManagedAutoMemory": false}, "ui": {"enableFollowupSuggestions": false},
             "tools": {"sandbox": false}, "modelProviders": {"openai": [], "anthropic": []},
             "model": {"generationConfig": {"modalities": {"image": true}}}}""";

    @Override
    public ProgramLaunch launch(Session session) throws IOException, InterruptedException {
        ServedModel model = ServedModel.of(session);
        String api = model.endpoint().equals("messages") ? "anthropic" : "openai";
        Path settings = Files.writeString(session.scratch().resolve("qwen.json"), SETTINGS);
        return launchOf(
                session,
                List.of("qwen", "--acp", "--approval-mode=yolo", "--auth-type=" + api, "--model=" + model.name()),
                Map.of("QWEN_CODE_SYSTEM_SETTINGS_PATH", FileNames.text(settings)));
    }

    @Override
    Store store() {
        return new Store(".qwen/projects", "*/chats/*.jsonl");
    }
}
