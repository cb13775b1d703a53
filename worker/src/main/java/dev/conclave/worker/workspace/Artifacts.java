package dev.conclave.worker.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.protocol.WorkerNames;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.BridgeLimits;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.OutputFile;
import dev.conclave.worker.agent.Transcript;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Finds the plain files that the agent left in its output folder. Links are never followed. */
public final class Artifacts extends SimpleFileVisitor<Path> {
    private static final int NAME_BYTES = 255;
    private static final int NOTES = 10;
    private static final int MOST_SEEN = 100_000;

    private final String prefix;
    private final List<OutputFile> found = new ArrayList<>();
    private final List<String> leftOut = new ArrayList<>();

    private Artifacts(Path folder) {
        prefix = FileNames.text(folder) + "/";
    }

    /** The files that fit the limits, by name. The transcript says what was left out, and why. */
    public static List<OutputFile> collect(Path folder, BridgeLimits limits, Transcript transcript) throws IOException {
        return collect(List.of(), folder, limits, transcript);
    }

    /** The same after the worker's own files, which keep their names and take their share of the limits. */
    public static List<OutputFile> collect(
            List<OutputFile> own, Path folder, BridgeLimits limits, Transcript transcript) throws IOException {
        var search = new Artifacts(folder);
        if (Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
            Files.walkFileTree(folder, search);
        }
        List<OutputFile> kept = search.within(limits, own);
        List<String> notes = search.leftOut;
        for (String note : notes.subList(0, Math.min(NOTES, notes.size()))) {
            transcript.add(new AgentMessage(AgentMessage.Kind.STDERR, "conclave: " + note, true, null, null));
        }
        if (notes.size() > NOTES) {
            String more = "conclave: " + (notes.size() - NOTES) + " more files in CONCLAVE_OUT were left out.";
            transcript.add(new AgentMessage(AgentMessage.Kind.STDERR, more, true, null, null));
        }
        return kept;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
        String name = nameOf(file);
        if (!attributes.isRegularFile()) {
            leaveOut(name, "it is a link or another special file");
        } else if (!Files.isReadable(file)) {
            leaveOut(name, "it cannot be read");
        } else if (name.getBytes(UTF_8).length > NAME_BYTES || name.chars().anyMatch(Character::isISOControl)) {
            leaveOut(name, "its name has a control character or more than " + NAME_BYTES + " bytes");
        } else {
            found.add(new OutputFile(name, file, attributes.size()));
        }
        return found.size() + leftOut.size() < MOST_SEEN ? FileVisitResult.CONTINUE : FileVisitResult.TERMINATE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException cause) {
        leaveOut(nameOf(file), "it cannot be read");
        return FileVisitResult.CONTINUE;
    }

    private List<OutputFile> within(BridgeLimits limits, List<OutputFile> own) {
        found.sort(Comparator.comparing(OutputFile::name));
        var kept = new ArrayList<>(own);
        long room = limits.artifactBytes()
                - own.stream().mapToLong(OutputFile::bytes).sum();
        for (OutputFile artifact : found) {
            if (artifact.name().equals(WorkerNames.TRANSCRIPT)
                    || own.stream().anyMatch(first -> first.name().equals(artifact.name()))) {
                leaveOut(artifact.name(), "Conclave uses that name");
            } else if (kept.size() == limits.artifacts()) {
                leaveOut(
                        artifact.name(), "an agent may leave " + limits.artifacts() + " files; put more in an archive");
            } else if (artifact.bytes() > room) {
                leaveOut(artifact.name(), "it would pass limits.artifact_bytes (" + limits.artifactBytes() + ")");
            } else {
                kept.add(artifact);
                room -= artifact.bytes();
            }
        }
        return kept;
    }

    private String nameOf(Path file) {
        String whole = FileNames.text(file);
        return whole.startsWith(prefix) ? whole.substring(prefix.length()) : whole;
    }

    private void leaveOut(String name, String reason) {
        leftOut.add("The artifact " + name + " was left out: " + reason + ".");
    }
}
