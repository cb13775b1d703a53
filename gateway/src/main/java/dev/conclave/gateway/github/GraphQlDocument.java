package dev.conclave.gateway.github;

import dev.conclave.gateway.http.Refusal;
import dev.conclave.kit.text.Json;
import graphql.language.Argument;
import graphql.language.AstPrinter;
import graphql.language.Document;
import graphql.language.Field;
import graphql.language.FragmentDefinition;
import graphql.language.FragmentSpread;
import graphql.language.InlineFragment;
import graphql.language.Node;
import graphql.language.NullValue;
import graphql.language.ObjectField;
import graphql.language.ObjectValue;
import graphql.language.OperationDefinition;
import graphql.language.Selection;
import graphql.language.SelectionSet;
import graphql.language.StringValue;
import graphql.language.Value;
import graphql.language.VariableDefinition;
import graphql.language.VariableReference;
import graphql.parser.InvalidSyntaxException;
import graphql.parser.Parser;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * A GraphQL request with one operation. Whatever two parsers could read differently is refused: a second operation, or
 * a name that is given twice. GitHub gets the request printed from what was checked, never the agent's own text.
 */
final class GraphQlDocument {
    private static final JsonNodeFactory JSON = Json.MAPPER.getNodeFactory();

    private final OperationDefinition operation;
    private final Map<String, FragmentDefinition> fragments;
    private final Map<String, VariableDefinition> declared;
    private final ObjectNode variables;

    private GraphQlDocument(Document document, ObjectNode variables) throws Refusal {
        List<OperationDefinition> operations = document.getDefinitionsOfType(OperationDefinition.class);
        fragments = byName(document.getDefinitionsOfType(FragmentDefinition.class), FragmentDefinition::getName);
        if (operations.size() != 1 || document.getDefinitions().size() != fragments.size() + 1) {
            throw Refusal.badRequest("A GraphQL request must hold exactly one operation. Send each on its own.");
        }
        operation = operations.getFirst();
        declared = byName(operation.getVariableDefinitions(), VariableDefinition::getName);
        this.variables = variables;
    }

    static GraphQlDocument parse(JsonNode request) throws Refusal {
        JsonNode variables = request.path("variables");
        if (!request.path("query").isString() || (request.hasNonNull("variables") && !variables.isObject())) {
            throw Refusal.badRequest(
                    "A GraphQL request must be one object, with query as text and variables as an object.");
        }
        try {
            return new GraphQlDocument(
                    Parser.parse(request.path("query").asString()),
                    variables instanceof ObjectNode object ? object : JSON.objectNode());
        } catch (InvalidSyntaxException e) {
            throw Refusal.badRequest("The query is not valid GraphQL: " + e.getMessage());
        }
    }

    OperationDefinition operation() {
        return operation;
    }

    /**
     * The fields of a selection and of its fragments, whatever their directives and type conditions.
     *
     * @param spread the fragments to pass over, to which each one that is entered is added
     */
    List<Field> fieldsOf(SelectionSet selections, Set<String> spread) throws Refusal {
        var fields = new ArrayList<Field>();
        for (Selection<?> selection : selections.getSelections()) {
            if (selection instanceof Field field) {
                fields.add(field);
            } else if (selection instanceof InlineFragment inline) {
                fields.addAll(fieldsOf(inline.getSelectionSet(), spread));
            } else if (selection instanceof FragmentSpread named && spread.add(named.getName())) {
                fields.addAll(fieldsOf(fragment(named.getName()).getSelectionSet(), spread));
            }
        }
        return fields;
    }

    /** With each variable replaced by its value or its default. */
    ObjectNode argumentsOf(Field field) throws Refusal {
        ObjectNode arguments = JSON.objectNode();
        for (Argument argument : byName(field.getArguments(), Argument::getName).values()) {
            arguments.set(argument.getName(), valueOf(argument.getValue()));
        }
        return arguments;
    }

    FragmentDefinition fragment(String name) throws Refusal {
        FragmentDefinition fragment = fragments.get(name);
        if (fragment == null) {
            throw Refusal.badRequest("The fragment " + name + " is not defined.");
        }
        return fragment;
    }

    /** The body of a request for this operation with other selections. GitHub refuses a variable that is not used. */
    String print(SelectionSet selections, List<FragmentDefinition> spread) {
        var used = new HashSet<String>();
        collectVariables(selections, used);
        spread.forEach(fragment -> collectVariables(fragment, used));
        Document.Builder document = Document.newDocument()
                .definition(operation.transform(builder -> builder.selectionSet(selections)
                        .variableDefinitions(declared.values().stream()
                                .filter(variable -> used.contains(variable.getName()))
                                .toList())));
        spread.forEach(document::definition);
        ObjectNode request = JSON.objectNode().put("query", AstPrinter.printAstCompact(document.build()));
        return Json.MAPPER.writeValueAsString(request.set("variables", variables));
    }

    /** The rules look only at texts and keys, so any other literal becomes a list of its spelling. */
    private JsonNode valueOf(Value<?> value) throws Refusal {
        return switch (value) {
            case VariableReference reference -> valueOf(reference.getName());
            case StringValue text -> JSON.stringNode(text.getValue());
            case NullValue _ -> JSON.nullNode();
            case ObjectValue object -> {
                ObjectNode json = JSON.objectNode();
                for (ObjectField field :
                        byName(object.getObjectFields(), ObjectField::getName).values()) {
                    json.set(field.getName(), valueOf(field.getValue()));
                }
                yield json;
            }
            default -> JSON.arrayNode().add(AstPrinter.printAstCompact(value));
        };
    }

    private JsonNode valueOf(String variable) throws Refusal {
        VariableDefinition definition = declared.get(variable);
        if (definition == null) {
            throw Refusal.badRequest("The variable $" + variable + " is not declared.");
        }
        Value<?> fallback = definition.getDefaultValue();
        if (variables.has(variable) || fallback == null) {
            return Objects.requireNonNullElse(variables.get(variable), JSON.nullNode());
        }
        var nested = new HashSet<String>();
        collectVariables(fallback, nested);
        if (!nested.isEmpty()) {
            throw Refusal.badRequest("The default of $" + variable + " must be a constant.");
        }
        return valueOf(fallback);
    }

    private static void collectVariables(Node<?> node, Set<String> names) {
        if (node instanceof VariableReference reference) {
            names.add(reference.getName());
        }
        node.getChildren().forEach(child -> collectVariables(child, names));
    }

    private static <T> Map<String, T> byName(List<T> nodes, Function<T, String> nameOf) throws Refusal {
        var named = new LinkedHashMap<String, T>();
        for (T node : nodes) {
            if (named.put(nameOf.apply(node), node) != null) {
                throw Refusal.badRequest("The name " + nameOf.apply(node) + " is given twice. Remove one.");
            }
        }
        return named;
    }
}
