package dev.conclave.kit.config;

import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.Problem;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Heartbeat;
import dev.conclave.schemas.Reload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Applies the configuration's files again to the services of one process: to all of them, or after a fault to none. Each
 * process tells of its latest reload in its heartbeats, which is how the others learn that they are to read theirs.
 */
public final class Reloader {
    /** Every other section is read only at the start, but for the credentials in {@code git}. */
    private static final Set<String> SECTIONS =
            Set.of("providers", "models", "apis", "web_search", "mcp_servers", "profiles", "budgets", "webhooks");

    private static final Set<String> GIT_CREDENTIALS = Set.of("auth", "repo_auth");

    private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);
    private static final int FAULTS_TOLD = 20;

    /** A part of the process that takes up a new configuration, or has a say in it. */
    public interface Participant {
        /**
         * Reads what it needs and changes nothing. What it returns makes the change, and must not fail.
         *
         * @throws InvalidDocumentException with every fault
         */
        Runnable prepare(Configuration fresh);
    }

    private final Configuration first;
    private final List<Participant> participants = new CopyOnWriteArrayList<>();
    private final Set<String> known = ConcurrentHashMap.newKeySet();
    private @Nullable Configuration applied;
    private @Nullable Reload latest;

    Reloader(Configuration first) {
        this.first = first;
    }

    public void join(Participant participant) {
        participants.add(participant);
    }

    /**
     * Reloads this process, after which the others follow.
     *
     * @throws InvalidDocumentException with every fault, and then nothing has changed anywhere
     */
    public Reload reload() {
        String id = UUID.randomUUID().toString();
        Reload done = reload(id);
        log(done);
        return done;
    }

    /** Listens to the heartbeats, and makes a reload that another process has made. It does not block. */
    public void follow(String key, @Nullable Heartbeat beat) {
        Reload made = beat == null ? null : beat.getReload();
        if (made != null && made.getFaults().isEmpty() && known.add(made.getId())) {
            Thread.ofVirtual().name("reload").start(() -> log(reloadOrKeepFaults(made.getId())));
        }
    }

    /** For the heartbeat. Null before the first. */
    public synchronized @Nullable Reload latest() {
        return latest == null ? null : Reload.newBuilder(latest).build();
    }

    /** What is in force, as it was written: the reloaded sections, and the others as they were at the start. */
    public synchronized JsonNode inForce() {
        return Json.MAPPER.readerForUpdating(fixedPartOf(first)).readValue(reloadedPartOf(current()));
    }

    /** The sections in which the files differ from what is in force, and that only a restart applies. */
    public List<String> needingRestart(Configuration fresh) {
        return differences(first, fresh, Reloader::fixedPartOf);
    }

    private synchronized Reload reloadOrKeepFaults(String id) {
        try {
            return reload(id);
        } catch (InvalidDocumentException e) {
            latest = Reload.newBuilder()
                    .setId(id)
                    .setFaults(e.problems().stream()
                            .limit(FAULTS_TOLD)
                            .map(Problem::toString)
                            .toList())
                    .build();
            return latest;
        }
    }

    private synchronized Reload reload(String id) {
        Configuration fresh = first.loadAgain();
        if (sectionsOf(fresh).isEmpty() && !sectionsOf(current()).isEmpty()) {
            // With no profiles anyone may do anything, and an editor may be in the middle of saving.
            throw new InvalidDocumentException(
                    fresh.files().getFirst().toString(),
                    0,
                    "is gone or empty; restore it, or restart to run without it");
        }
        List<Runnable> changes = prepareAll(fresh);
        var changed = new TreeSet<>(differences(current(), fresh, Reloader::reloadedPartOf));
        if (!current().variablesChanged().isEmpty()) {
            changed.add("secrets");
        }
        Reload done = Reload.newBuilder()
                .setId(id)
                .setApplied(List.copyOf(changed))
                .setNeedsRestart(needingRestart(fresh))
                .build();
        known.add(id);
        applied = fresh;
        latest = done;
        changes.forEach(Runnable::run);
        return done;
    }

    private List<Runnable> prepareAll(Configuration fresh) {
        var changes = new ArrayList<Runnable>();
        var problems = new LinkedHashSet<Problem>();
        for (Participant participant : participants) {
            try {
                changes.add(participant.prepare(fresh));
            } catch (InvalidDocumentException e) {
                problems.addAll(e.problems());
            }
        }
        if (!problems.isEmpty()) {
            throw new InvalidDocumentException(problems.stream()
                    .sorted(Comparator.comparing(Problem::source).thenComparingInt(Problem::line))
                    .toList());
        }
        return changes;
    }

    private Configuration current() {
        return applied == null ? first : applied;
    }

    /** The sections that are written otherwise, or that name a variable whose value has changed. */
    private static List<String> differences(
            Configuration before, Configuration after, Function<Configuration, ObjectNode> part) {
        ObjectNode was = part.apply(before);
        ObjectNode is = part.apply(after);
        Set<String> variables = before.variablesChanged();
        return Stream.concat(was.propertyNames().stream(), is.propertyNames().stream())
                .distinct()
                .sorted()
                .filter(section -> !was.path(section).equals(is.path(section))
                        || variables.stream().anyMatch(name -> mentions(is.path(section), name)))
                .toList();
    }

    private static boolean mentions(JsonNode section, String variable) {
        String text = section.toString();
        return text.contains("${" + variable + "}") || text.contains("${" + variable + ":");
    }

    private static ObjectNode reloadedPartOf(Configuration configuration) {
        ObjectNode all = sectionsOf(configuration);
        JsonNode git = all.path("git");
        all.retain(SECTIONS);
        return git instanceof ObjectNode keys && !keys.retain(GIT_CREDENTIALS).isEmpty() ? all.set("git", keys) : all;
    }

    private static ObjectNode fixedPartOf(Configuration configuration) {
        ObjectNode rest = sectionsOf(configuration).remove(SECTIONS);
        return rest.path("git") instanceof ObjectNode keys
                        && keys.remove(GIT_CREDENTIALS).isEmpty()
                ? rest.without("git")
                : rest;
    }

    private static ObjectNode sectionsOf(Configuration configuration) {
        return configuration.asWritten() instanceof ObjectNode sections ? sections : Json.MAPPER.createObjectNode();
    }

    private static void log(Reload reload) {
        if (reload.getFaults().isEmpty()) {
            LOG.atInfo()
                    .addKeyValue("applied", reload.getApplied())
                    .addKeyValue("needs_restart", reload.getNeedsRestart())
                    .log("Reloaded the configuration");
        } else {
            LOG.atWarn()
                    .addKeyValue("faults", reload.getFaults())
                    .log("Another node has reloaded, but this one's configuration has faults and stays as it was");
        }
    }
}
