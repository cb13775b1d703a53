package dev.conclave.testing.forge;

import dev.conclave.kit.tokens.Tokens;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import tools.jackson.databind.JsonNode;

/** A pull request, or an issue, which has no branches. */
public final class Ticket {
    private final String repository;
    private final int number;
    private final String head;
    private final String base;
    private final List<String> comments = new CopyOnWriteArrayList<>();
    private final List<Ticket> subIssues = new CopyOnWriteArrayList<>();
    private final List<String> labels = new CopyOnWriteArrayList<>();
    private volatile boolean draft;
    private volatile String title;
    private volatile String body;
    private volatile String state = "OPEN";

    Ticket(String repository, int number, String title, String body, String head, String base) {
        this.repository = repository;
        this.number = number;
        this.title = title;
        this.body = body;
        this.head = head;
        this.base = base;
    }

    /** Its id in GraphQL. */
    public String nodeId() {
        return "T_" + Tokens.sha256(repository + "#" + number).substring(0, 16);
    }

    public int number() {
        return number;
    }

    public String title() {
        return title;
    }

    public String body() {
        return body;
    }

    public String head() {
        return head;
    }

    public String base() {
        return base;
    }

    /** OPEN, CLOSED or MERGED. */
    public String state() {
        return state;
    }

    public List<String> labels() {
        return List.copyOf(labels);
    }

    public boolean isDraft() {
        return draft;
    }

    Ticket asDraft(boolean wanted) {
        draft = wanted;
        return this;
    }

    void label(String name) {
        labels.add(name);
    }

    public List<String> comments() {
        return List.copyOf(comments);
    }

    /** It may be in another repository. */
    public void addSubIssue(Ticket issue) {
        subIssues.add(issue);
    }

    List<Ticket> subIssues() {
        return subIssues;
    }

    String repository() {
        return repository;
    }

    boolean isPullRequest() {
        return !head.isEmpty();
    }

    void edit(JsonNode changes) {
        title = changes.path("title").asString(title);
        body = changes.path("body").asString(body);
    }

    void end(String finalState) {
        state = finalState;
    }

    void comment(String text) {
        comments.add(text);
    }
}
