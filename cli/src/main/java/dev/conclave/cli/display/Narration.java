package dev.conclave.cli.display;

import dev.conclave.client.Approval;
import dev.conclave.client.Event;
import dev.conclave.client.JsonObject;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An event in words.
 *
 * @param text as it came from the server: not yet safe to show
 */
record Narration(Kind kind, String text) {
    /** What sort of news it is. The mark sets the platform's word apart from an agent's, even without colour. */
    enum Kind {
        STEP("•"),
        SUCCESS("✓"),
        FAILURE("✗"),
        WARNING("!"),
        DENIAL("⊘"),
        SPEECH("│"),
        ACTION("→"),
        /** For the transcript, not for live progress. */
        DETAIL("┊");

        private final String mark;

        Kind(String mark) {
            this.mark = mark;
        }

        String paint(String safeText, Style style) {
            String line = (mark + " " + safeText).stripTrailing();
            return switch (this) {
                case STEP, SPEECH -> line;
                case SUCCESS -> style.good(line);
                case FAILURE -> style.bad(line);
                case WARNING, DENIAL -> style.caution(line);
                case ACTION -> style.accent(line);
                case DETAIL -> style.dim(line);
            };
        }
    }

    static Narration of(Event event) {
        JsonObject detail = event.detail();
        return switch (event.type()) {
            case "run.accepted" ->
                new Narration(
                        Kind.STEP,
                        "run " + event.runId() + " accepted, with "
                                + Figures.count(detail.texts("agents").size(), "agent"));
            case "run.rejected" -> new Narration(Kind.FAILURE, "run rejected" + part(": ", detail, "reason"));
            case "run.finished" -> new Narration(Kind.DETAIL, "run" + part(" ", detail, "status"));
            case "agent.started" -> started(event, detail);
            case "agent.finished" -> finished(detail);
            case "agent.salvaged" ->
                new Narration(
                        Kind.STEP,
                        "stopped, with its "
                                + (detail.object("changes")
                                                .flatMap(changes -> changes.text("base_commit"))
                                                .orElse("")
                                                .isEmpty()
                                        ? "conversation"
                                        : "changes")
                                + " kept");
            case "synthesis.requested" ->
                new Narration(
                        detail.integer("round").orElse(1) == 1
                                        && detail.objects("pending").isEmpty()
                                ? Kind.STEP
                                : Kind.DETAIL,
                        "weighing the answers");
            case "git", "github" -> forge(event.type(), detail);
            case "synthesis.completed" -> synthesis(detail);
            case "message" -> message(detail);
            case "egress" -> decision(address(detail), detail);
            case "egress.held" ->
                new Narration(
                        Kind.DETAIL,
                        "held " + address(event.json().object("approval").orElse(JsonObject.empty())));
            case "approval.requested" -> question(Approval.of(event));
            case "egress.closed" ->
                new Narration(
                        Kind.DETAIL,
                        "closed " + address(detail) + ", "
                                + Figures.count(detail.whole("bytes_in").orElse(0L), "byte") + " in and "
                                + Figures.grouped(detail.whole("bytes_out").orElse(0L)) + " out");
            case "model.requested" -> decision("model" + part(" ", detail, "name"), detail);
            case "model.completed" -> modelOutcome(detail);
            case "sandbox.charged" ->
                new Narration(
                        Kind.DETAIL,
                        "time on " + part("", detail, "backend") + ": "
                                + detail.decimal("total_cost_usd")
                                        .map(Figures::money)
                                        .orElse("no price") + " in all");
            case "tool" -> tool(detail);
            case "control" -> control(detail);
            case "notice" ->
                new Narration(is(detail, "level", "warning") ? Kind.WARNING : Kind.STEP, part("", detail, "text"));
            default -> new Narration(Kind.DETAIL, event.type() + " " + detail);
        };
    }

    private static Narration question(Approval asked) {
        return new Narration(
                Kind.WARNING,
                "waits for " + asked.entry() + ". To let it through: conclave allow " + asked.runId() + " "
                        + asked.entry());
    }

    private static Narration started(Event event, JsonObject detail) {
        return new Narration(
                Kind.STEP,
                "started" + (event.attempt() > 1 ? " attempt " + event.attempt() : "") + part(" in ", detail, "backend")
                        + part(" · ", detail, "driver") + part(" · ", detail, "model"));
    }

    private static Narration finished(JsonObject detail) {
        Kind kind = switch (part("", detail, "status")) {
            case "succeeded" -> Kind.SUCCESS;
            case "failed" -> Kind.FAILURE;
            default -> Kind.WARNING;
        };
        JsonObject failure = detail.object("failure").orElse(JsonObject.empty());
        return new Narration(
                kind, part("", detail, "status") + part(": ", failure, "kind") + part(": ", failure, "message"));
    }

    private static Narration control(JsonObject detail) {
        String act = part("", detail, "action")
                + part(" ", detail, "subject")
                + part(" by ", detail, "actor")
                + part(": ", detail, "text");
        JsonObject call = detail.object("call").orElse(JsonObject.empty());
        if (call.text("ending").isPresent()) {
            String status =
                    call.integer("exit_code").map(code -> " with " + code).orElse("");
            return new Narration(Kind.DETAIL, act + part(": ", call, "ending") + status + part("\n", call, "output"));
        }
        String command = String.join(" ", call.texts("command"));
        return new Narration(
                Kind.WARNING, act + (command.isEmpty() ? "" : ": " + command) + part("\ninput: ", call, "input"));
    }

    private static Narration synthesis(JsonObject detail) {
        if (detail.flag("settled").orElse(false)) {
            return new Narration(Kind.STEP, "the task is settled, so the other agents are stopped");
        }
        if (!detail.objects("next_tier").isEmpty()) {
            return new Narration(Kind.STEP, "the task is not settled, so the next tier starts");
        }
        String outcome = detail.object("result")
                .map(result -> "is done" + part(": ", result, "summary"))
                .orElse("asks for " + Figures.count(detail.objects("judges").size(), "more agent"));
        return new Narration(Kind.DETAIL, "synthesis " + outcome);
    }

    private static Narration message(JsonObject detail) {
        String content = part("", detail, "content");
        String whole = detail.objects("artifacts").stream()
                .map(artifact -> part("; artifact ", artifact, "sha256"))
                .collect(Collectors.joining());
        String cut = detail.flag("truncated").orElse(false) ? "\n[truncated" + whole + "]" : "";
        JsonObject tool = detail.object("tool").orElse(JsonObject.empty());
        String kind = part("", detail, "kind");
        return switch (kind) {
            case "text", "terminal" -> new Narration(Kind.SPEECH, content + cut);
            case "tool_call" ->
                new Narration(
                        Kind.ACTION,
                        tool.text("name").orElse("tool") + ": "
                                + tool.text("command")
                                        .or(() -> tool.text("input_summary"))
                                        .orElse(content)
                                + cut);
            case "user" -> new Narration(Kind.SPEECH, "was told: " + content + cut);
            case "tool_result" ->
                new Narration(
                        Kind.DETAIL, (tool.flag("failed").orElse(false) ? "tool error: " : "output: ") + content + cut);
            default -> new Narration(Kind.DETAIL, kind + ": " + content + cut);
        };
    }

    private static Narration modelOutcome(JsonObject detail) {
        String model = "model" + part(" ", detail, "name");
        int status = detail.integer("status").orElse(0);
        if (status / 100 != 2) {
            return new Narration(
                    Kind.WARNING,
                    model + (status == 0 ? " did not answer" : " answered " + status) + part(": ", detail, "reason"));
        }
        JsonObject tokens = detail.object("tokens").orElse(JsonObject.empty());
        long input = Stream.of("input", "cache_read", "cache_write")
                .mapToLong(kind -> tokens.whole(kind).orElse(0L))
                .sum();
        return new Narration(
                Kind.DETAIL,
                model + ": " + Figures.count(input, "token") + " in and "
                        + Figures.grouped(tokens.whole("output").orElse(0L)) + " out, "
                        + detail.decimal("cost_usd").map(Figures::money).orElse("no price")
                        + (detail.flag("estimated").orElse(false) ? " (estimated)" : ""));
    }

    private static Narration tool(JsonObject detail) {
        String call = part("", detail, "name") + part(" ", detail, "target");
        return is(detail, "phase", "outcome") && !is(detail, "decision", "denied")
                ? new Narration(
                        Kind.DETAIL,
                        call + ": "
                                + detail.text("output_summary")
                                        .or(() -> detail.text("reason"))
                                        .orElse("done"))
                : decision(call, detail);
    }

    private static Narration forge(String type, JsonObject detail) {
        String call = type
                + part(" ", detail, "operation")
                + part(" ", detail, "repository")
                + part(" ", detail, "target")
                + detail.objects("refs").stream()
                        .map(ref -> part(" ", ref, "name")
                                + part(" ", ref, "new_commit").replaceFirst("(?<=^.{11}).*", ""))
                        .collect(Collectors.joining());
        if (!is(detail, "phase", "outcome") || is(detail, "decision", "denied")) {
            return decision(call, detail);
        }
        return detail.text("pull_request_url")
                .map(url -> new Narration(Kind.STEP, "opened " + url))
                .orElseGet(() -> new Narration(Kind.DETAIL, call + part(": ", detail, "reason")));
    }

    private static Narration decision(String subject, JsonObject detail) {
        return is(detail, "decision", "denied")
                ? new Narration(Kind.DENIAL, "denied " + subject + part(": ", detail, "reason"))
                : new Narration(Kind.DETAIL, "allowed " + subject);
    }

    private static String address(JsonObject detail) {
        return part("", detail, "host")
                + detail.integer("port").map(port -> ":" + port).orElse("");
    }

    private static boolean is(JsonObject detail, String field, String value) {
        return part("", detail, field).equals(value);
    }

    /** The field after its lead-in, or nothing if it is absent. */
    private static String part(String leadIn, JsonObject detail, String field) {
        return detail.text(field)
                .filter(text -> !text.isEmpty())
                .map(text -> leadIn + text)
                .orElse("");
    }
}
