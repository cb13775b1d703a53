package dev.conclave.runapi.runfile;

import dev.conclave.kit.config.Limits;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.Problem;
import dev.conclave.kit.document.TextDecoder;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Texts;
import dev.conclave.runapi.agents.DefaultModels;
import dev.conclave.runapi.agents.NameRule;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.settings.SettingsSnapshot;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** A run file that is well-formed YAML or JSON, and within the limits of a request. */
public final class RunFile {
    private static final String SOURCE = "run file";

    private final String text;
    private final Document document;
    private final Limits limits;
    private final String defaultProfile;
    private final boolean hasBase;

    private RunFile(String text, Document document, Limits limits, String defaultProfile, boolean hasBase) {
        this.hasBase = hasBase;
        this.text = text;
        this.document = document;
        this.limits = limits;
        this.defaultProfile = defaultProfile;
    }

    /**
     * Parses the bytes, whichever way they were saved.
     *
     * @throws RefusedException if they are too many, or neither YAML nor JSON
     */
    public static RunFile parse(byte[] bytes, Limits limits) {
        if (bytes.length > limits.requestBytes()) {
            String message = "is larger than the limit of " + limits.requestBytes()
                    + " bytes (limits.request_bytes); send less, or raise the limit";
            throw new RefusedException(
                    RefusedException.Reason.TOO_LARGE, new InvalidDocumentException(SOURCE, 0, message));
        }
        try {
            String text = TextDecoder.decode(bytes, SOURCE);
            return new RunFile(
                    text, Document.parse(text, SOURCE, limits.requestDepth()), limits, Profiles.DEFAULT, false);
        } catch (InvalidDocumentException e) {
            throw new RefusedException(RefusedException.Reason.INVALID, e);
        }
    }

    /** The same file, under that profile if it names none. */
    public RunFile withDefaultProfile(String name) {
        return new RunFile(text, document, limits, name, hasBase);
    }

    /**
     * This file as a template: with the keys of a JSON object laid over it, and without its id. Faults still name this
     * file's lines.
     *
     * @throws InvalidDocumentException if those keys are nested too deeply
     */
    public RunFile filledWith(String keys) {
        Document filled =
                Document.parse(keys, SOURCE, limits.requestDepth()).over(document.only(key -> !key.equals("id")));
        return new RunFile(filled.toText(), filled, limits, defaultProfile, hasBase);
    }

    /**
     * The file of a run that has a parent.
     *
     * @param hasBase whether the parent had a repository, which it has even where the file names none
     */
    public static RunFile inheriting(Document whole, boolean hasBase, Limits limits) {
        return new RunFile(whole.toText(), whole, limits, Profiles.DEFAULT, hasBase);
    }

    public Document document() {
        return document;
    }

    /**
     * Gives the keys that are named to the reader, before the whole file is resolved.
     *
     * @throws RefusedException with their faults
     */
    public <T> T read(Set<String> keys, Function<Value, T> reader) {
        try {
            return document.only(keys::contains).read(reader);
        } catch (InvalidDocumentException e) {
            throw new RefusedException(RefusedException.Reason.INVALID, e);
        }
    }

    public String text() {
        return text;
    }

    /** The id that it gives itself, if that is a valid one. */
    public Optional<String> id() {
        return peek("id", id -> id.parse(NameRule::check), Optional.<String>empty());
    }

    /** Its task, or nothing where that key is at fault. */
    public String task() {
        return peek("task", task -> Texts.clean(task.text("")), "");
    }

    /** The profile that it asks for, or the default one where that key is at fault. */
    public String profile() {
        return peek("profile", profile -> profile.text(defaultProfile), defaultProfile);
    }

    /** Its metadata, or none where that key is at fault. */
    public Map<String, String> metadata() {
        return peek("metadata", RunInputs::metadata, Map.<String, String>of());
    }

    /** Equal for two files that say the same, apart from their ids. */
    public String contentSha256() {
        return document.only(key -> !key.equals("id")).read(ContentHash::of);
    }

    /**
     * Checks the file, and settles every value that it leaves open.
     *
     * @param uploaded whether there is an upload with that SHA-256
     * @throws RefusedException with every fault
     */
    public RunPlan resolve(
            Profiles profiles, DefaultModels models, SettingsSnapshot settings, Predicate<String> uploaded) {
        var excesses = new HashSet<String>();
        try {
            return document.read(root -> new PlanReader(root, profiles, defaultProfile, models, settings, excesses::add)
                    .read(limits.requestAgents(), uploaded, hasBase));
        } catch (InvalidDocumentException e) {
            boolean onlyTooWide = e.problems().stream()
                    .filter(problem -> !problem.isOverflow())
                    .map(Problem::message)
                    .allMatch(excesses::contains);
            throw new RefusedException(
                    onlyTooWide ? RefusedException.Reason.TOO_WIDE : RefusedException.Reason.INVALID, e);
        }
    }

    private <T> T peek(String key, Function<Value, T> reader, T fallback) {
        try {
            return document.only(key::equals).read(root -> reader.apply(root.get(key)));
        } catch (InvalidDocumentException reportedByResolve) {
            return fallback;
        }
    }
}
