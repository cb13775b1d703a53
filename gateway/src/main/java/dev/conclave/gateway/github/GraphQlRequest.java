package dev.conclave.gateway.github;

import static java.util.Objects.requireNonNull;

import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.http.Refusal;
import graphql.language.Field;
import graphql.language.SelectionSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * A GraphQL request that is of a known kind, and stays within the repositories and nodes that it names.
 *
 * @param input that of the mutation
 * @param body what GitHub is to get
 * @param withheld the fields that are left out of it
 */
record GraphQlRequest(
        Operation operation,
        List<RepositoryName> repositories,
        Set<String> nodeIds,
        JsonNode input,
        String body,
        Set<String> withheld) {
    /** Under this alias the gateway asks for the pull request that was opened, whatever the agent selects. */
    static final String OPENED = "conclaveOpened";

    private static final int MAX_NODES = 5;

    /** The key of the input that holds the target's id, and the other keys that may be set. */
    private record Mutation(Operation operation, String target, Set<String> keys) {}

    private static final Map<String, Mutation> MUTATIONS = Map.of(
            "createPullRequest",
            new Mutation(
                    Operation.OPEN,
                    "repositoryId",
                    Set.of("title", "body", "headRefName", "baseRefName", "draft", "maintainerCanModify")),
            "addComment",
            new Mutation(Operation.COMMENT, "subjectId", Set.of("body")),
            "updatePullRequest",
            new Mutation(Operation.EDIT, "pullRequestId", Set.of("title", "body", "baseRefName")),
            "closePullRequest",
            new Mutation(Operation.CLOSE, "pullRequestId", Set.of()));

    static GraphQlRequest read(GraphQlDocument document) throws Refusal {
        return switch (document.operation().getOperation()) {
            case QUERY -> readQuery(document);
            case MUTATION -> readMutation(document);
            case SUBSCRIPTION -> throw Operation.refusal("A subscription");
        };
    }

    /** The kind of operation and its top fields, by their own names. */
    static String describe(GraphQlDocument document) throws Refusal {
        return document.operation().getOperation().name().toLowerCase(Locale.ROOT) + " "
                + topFieldsOf(document).stream().map(Field::getName).distinct().collect(Collectors.joining(", "));
    }

    private static GraphQlRequest readQuery(GraphQlDocument document) throws Refusal {
        var repositories = new ArrayList<RepositoryName>();
        var nodeIds = new LinkedHashSet<String>();
        for (Field field : topFieldsOf(document)) {
            JsonNode arguments = document.argumentsOf(field);
            if (field.getName().equals("repository")) {
                String name = textOf(arguments, "owner") + "/" + textOf(arguments, "name");
                repositories.add(RepositoryName.parse(name)
                        .orElseThrow(() -> Refusal.badRequest("'" + name + "' is not the name of a repository.")));
            } else if (field.getName().equals("node")) {
                nodeIds.add(textOf(arguments, "id"));
            }
        }
        if (nodeIds.size() > MAX_NODES) {
            throw Refusal.badRequest("A query may ask for " + MAX_NODES + " nodes by id. Send the others in another.");
        }
        var narrower = new SelectionNarrower(document);
        SelectionSet sent = narrower.narrow(document.operation().getSelectionSet(), SelectionZone.QUERY);
        return new GraphQlRequest(
                Operation.READ,
                repositories,
                nodeIds,
                MissingNode.getInstance(),
                document.print(sent, narrower.fragments()),
                narrower.withheld());
    }

    private static GraphQlRequest readMutation(GraphQlDocument document) throws Refusal {
        for (Field field : topFieldsOf(document)) {
            if (!MUTATIONS.containsKey(field.getName())) {
                throw Operation.refusal("The mutation " + field.getName());
            }
        }
        SelectionSet top = document.operation().getSelectionSet();
        if (top.getSelections().size() != 1
                || !(top.getSelections().getFirst() instanceof Field field)
                || field.getSelectionSet() == null) {
            throw Refusal.badRequest(
                    "A mutation must be one field with a selection, outside any fragment. Send each on its own.");
        }
        Mutation mutation = requireNonNull(MUTATIONS.get(field.getName()));
        JsonNode input = document.argumentsOf(field).path("input");
        var keys = new HashSet<>(mutation.keys());
        keys.addAll(List.of(mutation.target(), "clientMutationId"));
        Operation.requireOnly(keys, input);
        var narrower = new SelectionNarrower(document);
        SelectionSet sent = narrower.narrow(top, SelectionZone.MUTATION);
        if (mutation.operation() == Operation.OPEN) {
            sent = new SelectionSet(
                    List.of(withOpened((Field) sent.getSelections().getFirst())));
        }
        return new GraphQlRequest(
                mutation.operation(),
                List.of(),
                Set.of(textOf(input, mutation.target())),
                input,
                document.print(sent, narrower.fragments()),
                narrower.withheld());
    }

    private static Field withOpened(Field mutation) {
        Field opened = Field.newField("pullRequest", new SelectionSet(List.of(new Field("number"), new Field("url"))))
                .alias(OPENED)
                .build();
        SelectionSet selections =
                requireNonNull(mutation.getSelectionSet()).transform(builder -> builder.selection(opened));
        return mutation.transform(builder -> builder.selectionSet(selections));
    }

    private static List<Field> topFieldsOf(GraphQlDocument document) throws Refusal {
        return document.fieldsOf(document.operation().getSelectionSet(), new HashSet<>());
    }

    static String textOf(JsonNode object, String key) throws Refusal {
        if (!object.path(key).isString()) {
            throw Refusal.badRequest(key + " is required, and must be text.");
        }
        return object.path(key).asString();
    }
}
