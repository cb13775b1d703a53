package dev.conclave.worker.checkout;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.AgentToolUse;
import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.OpenToolCalls;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.process.AgentProcess;
import dev.conclave.worker.process.Dialect;
import dev.conclave.worker.process.Exit;
import dev.conclave.worker.process.Line;
import dev.conclave.worker.process.ProgramLaunch;
import dev.conclave.worker.process.WordClipper;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The run's {@code setup} or {@code check}, with both its outputs in the transcript and their end at hand. */
final class UserCommand implements Dialect {
    private static final int TAIL_CHARACTERS = 3000;
    private static final List<String> PROGRAMS_IN_HOME = List.of(".local/bin", "bin", ".cargo/bin", "go/bin");

    /** @param code null where the worker had to stop it, which the outcome then explains */
    record Ending(Outcome outcome, @Nullable Integer code, String output) {
        boolean passed() {
            return outcome instanceof Outcome.Succeeded;
        }

        /** The shell's word for a program that is not there. */
        boolean lacksProgram() {
            return code != null && code == 127;
        }
    }

    private final String title;
    private final Transcript transcript;
    private String tail = "";

    private UserCommand(String title, Transcript transcript) {
        this.title = title;
        this.transcript = transcript;
    }

    /** The title starts a sentence, as in "The check". */
    static Ending run(Session session, String title, List<String> command) throws IOException, InterruptedException {
        var dialect = new UserCommand(title, session.transcript());
        var calls = new OpenToolCalls();
        String shown = shown(command);
        AgentToolUse call = calls.start(AgentToolUse.shell(title, null, shown, FileNames.text(session.directory())));
        session.transcript().add(AgentMessage.of(AgentMessage.Kind.TOOL_CALL, shown, call));
        var launch = new ProgramLaunch(withErrorsInOutput(command), environment(session), "");
        Outcome outcome = AgentProcess.run(session, launch, dialect);
        var ending = new Ending(outcome, outcome.exitCode(), dialect.tail.strip());
        session.transcript()
                .add(AgentMessage.of(
                        AgentMessage.Kind.TOOL_RESULT,
                        title + (ending.passed() ? " passed." : " failed."),
                        calls.end(call, !ending.passed(), ending.code())));
        return ending;
    }

    /** The session with the folders first on its PATH into which installers put a user's programs. */
    static Session withProgramsInHome(Session session) {
        String home = session.environment().get("HOME");
        return session.with(Map.of(
                "PATH",
                Stream.concat(
                                PROGRAMS_IN_HOME.stream().map(folder -> home + "/" + folder),
                                Stream.ofNullable(session.environment().get("PATH")))
                        .collect(Collectors.joining(":"))));
    }

    /** The command as the user gave it. */
    static String shown(List<String> command) {
        boolean isScript = command.size() == 3 && command.subList(0, 2).equals(List.of("sh", "-c"));
        return isScript ? command.getLast() : String.join(" ", command);
    }

    static Map<String, String> environment(Session session) {
        var environment = new HashMap<>(session.environment());
        // It keeps test runners from waiting for changes, and npm from looking for its own update.
        environment.putIfAbsent("CI", "true");
        return environment;
    }

    /** The shell also answers for a program that is missing, with its usual status. */
    static List<String> withErrorsInOutput(List<String> command) {
        return Stream.concat(Stream.of("/bin/sh", "-c", "exec \"$@\" 2>&1", "sh"), command.stream())
                .toList();
    }

    @Override
    public Progress onLine(Line line) {
        transcript.add(line.as(AgentMessage.Kind.RAW));
        tail = WordClipper.tail(tail + line.text() + "\n", TAIL_CHARACTERS);
        return Progress.UNCHANGED;
    }

    @Override
    public Outcome verdict(Exit exit) {
        return exit.isClean()
                ? exit.with(Answer.plain(title + " passed."))
                : exit.reported(
                        FailureKind.EXIT_CODE,
                        title + " exited with status " + exit.code() + "."
                                + (tail.isBlank() ? "" : " Its output ended with:\n" + tail.strip()));
    }
}
