package dev.conclave.gateway.github;

import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.http.Refusal;
import graphql.language.Field;
import graphql.language.FragmentDefinition;
import graphql.language.FragmentSpread;
import graphql.language.InlineFragment;
import graphql.language.Selection;
import graphql.language.SelectionSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Rewrites one request's selections to what GitHub may be asked. Each change leaves a mark in an alias, by which {@link
 * #restore} gives the reply the shape that the agent asked for.
 */
final class SelectionNarrower {
    /** Starts every alias of the gateway's own. */
    private static final String RESERVED = "conclave";

    private static final String WITHHELD = RESERVED + "Withheld_";
    private static final String GUARDED = RESERVED + "Guarded_";
    private static final String ADDRESS = RESERVED + "Address";

    private final GraphQlDocument document;
    private final Set<String> copied = new HashSet<>();
    private final List<FragmentDefinition> fragments = new ArrayList<>();
    private final Set<String> withheld = new TreeSet<>();

    SelectionNarrower(GraphQlDocument document) {
        this.document = document;
    }

    SelectionSet narrow(SelectionSet selections, SelectionZone zone) throws Refusal {
        var narrowed = new ArrayList<Selection<?>>();
        for (Selection<?> selection : selections.getSelections()) {
            if (selection instanceof Field field) {
                narrowed.addAll(narrow(field, zone));
            } else if (selection instanceof InlineFragment inline) {
                SelectionSet inside = narrow(inline.getSelectionSet(), zone);
                narrowed.add(inline.transform(builder -> builder.selectionSet(inside)));
            } else if (selection instanceof FragmentSpread spread) {
                String copy = copyOf(spread.getName(), zone);
                narrowed.add(spread.transform(builder -> builder.name(copy)));
            }
        }
        return SelectionSet.newSelectionSet(narrowed).build();
    }

    /** Those that the narrowed selections use. */
    List<FragmentDefinition> fragments() {
        return fragments;
    }

    /** The names of the fields that were left out. */
    Set<String> withheld() {
        return withheld;
    }

    /** Undoes the marks in the data of a reply. A linked issue keeps its title only if it is in that repository. */
    static void restore(JsonNode data, RepositoryName repository) {
        data.forEach(child -> restore(child, repository));
        if (!(data instanceof ObjectNode object)) {
            return;
        }
        boolean isOwn = object.path(ADDRESS)
                .asString("")
                .replaceFirst("^https?://[^/]+/([^/]+/[^/]+)/(?:issues|pull)/[0-9]+$", "$1")
                .equalsIgnoreCase(repository.toString());
        ObjectNode restored = object.objectNode();
        for (Map.Entry<String, JsonNode> field : object.properties()) {
            String key = field.getKey();
            if (key.startsWith(WITHHELD)) {
                restored.putNull(key.substring(WITHHELD.length()));
            } else if (key.startsWith(GUARDED)) {
                restored.set(key.substring(GUARDED.length()), isOwn ? field.getValue() : object.nullNode());
            } else if (!key.equals(ADDRESS)) {
                restored.set(key, field.getValue());
            }
        }
        object.removeAll().setAll(restored);
    }

    private List<Field> narrow(Field field, SelectionZone zone) throws Refusal {
        String key = field.getResultKey();
        if (key.startsWith(RESERVED)) {
            throw Refusal.badRequest(
                    "An alias that starts with " + RESERVED + " is the gateway's own. Choose another.");
        }
        SelectionSet own = field.getSelectionSet();
        return switch (zone.ruleOn(field)) {
            case SelectionZone.Asked(SelectionZone inside) -> {
                if (own == null) {
                    yield List.of(field);
                }
                SelectionSet narrowed = narrow(own, inside);
                yield List.of(field.transform(builder -> builder.selectionSet(narrowed)));
            }
            case SelectionZone.Guarded() ->
                List.of(
                        field.transform(builder -> builder.alias(GUARDED + key)),
                        Field.newField("url").alias(ADDRESS).build());
            case SelectionZone.Withheld() -> {
                withheld.add(field.getName());
                yield List.of(Field.newField("__typename")
                        .alias(WITHHELD + key)
                        .directives(field.getDirectives())
                        .build());
            }
        };
    }

    /** A fragment is copied once for each zone, so neither a cycle nor repetition makes this slow. */
    private String copyOf(String name, SelectionZone zone) throws Refusal {
        String copy = name + "_" + zone;
        if (copied.add(copy)) {
            FragmentDefinition fragment = document.fragment(name);
            SelectionSet narrowed = narrow(fragment.getSelectionSet(), zone);
            fragments.add(fragment.transform(builder -> builder.name(copy).selectionSet(narrowed)));
        }
        return copy;
    }
}
