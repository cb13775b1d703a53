package dev.conclave.gateway.github;

import dev.conclave.gateway.http.Refusal;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** All that an agent can have GitHub do. Merging, auto-merge and reviews are not among them. */
enum Operation {
    READ("read"),
    OPEN("pull_request.create"),
    COMMENT("pull_request.comment"),
    EDIT("pull_request.edit"),
    LABEL("pull_request.label"),
    CLOSE("pull_request.close");

    /** Ends each refusal of an operation that is not here. */
    static final String OFFERED = "An agent may read granted repositories, and create, comment on, edit and close pull"
            + " requests with gh pr. Merging and approving are left to people.";

    private final String word;

    Operation(String word) {
        this.word = word;
    }

    /** The word for it in an event. */
    String word() {
        return word;
    }

    static Refusal refusal(String what) {
        return new Refusal(403, "policy", what + " is not allowed. " + OFFERED);
    }

    /** Refuses an input that sets any other key. */
    static void requireOnly(Set<String> keys, JsonNode input) throws Refusal {
        for (Map.Entry<String, JsonNode> entry : input.properties()) {
            if (!keys.contains(entry.getKey()) && !entry.getValue().isNull()) {
                throw refusal("Setting " + entry.getKey());
            }
        }
    }
}
