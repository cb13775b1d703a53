package dev.conclave.testing.forge;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.TestTools;
import graphql.ExecutionInput;
import graphql.GraphQL;
import graphql.ParseAndValidate;
import graphql.Scalars;
import graphql.introspection.GoodFaithIntrospection;
import graphql.schema.DataFetcher;
import graphql.schema.DataFetchingEnvironment;
import graphql.schema.GraphQLEnumType;
import graphql.schema.GraphQLList;
import graphql.schema.GraphQLNonNull;
import graphql.schema.GraphQLScalarType;
import graphql.schema.GraphQLType;
import graphql.schema.GraphQLTypeUtil;
import graphql.schema.TypeResolver;
import graphql.schema.idl.FastSchemaGenerator;
import graphql.schema.idl.FieldWiringEnvironment;
import graphql.schema.idl.InterfaceWiringEnvironment;
import graphql.schema.idl.RuntimeWiring;
import graphql.schema.idl.ScalarInfo;
import graphql.schema.idl.ScalarWiringEnvironment;
import graphql.schema.idl.SchemaGenerator;
import graphql.schema.idl.SchemaParser;
import graphql.schema.idl.UnionWiringEnvironment;
import graphql.schema.idl.WiringFactory;
import graphql.validation.OperationValidationRule;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;

/** Answers GraphQL by the schema that GitHub publishes, so that a request which GitHub would find invalid fails here. */
final class GitHubSchema implements WiringFactory {
    /** Gives the value of a field. One that is missing becomes null, or the plainest value where it may not be null. */
    interface FieldSource {
        JsonNode valueOf(String type, JsonNode parent, String field, JsonNode arguments);
    }

    private static final Supplier<GraphQL> ENGINE = SingletonSupplier.of(GitHubSchema::load)::obtain;

    private static final TypeResolver BY_TYPENAME = environment -> environment
            .getSchema()
            .getObjectType(requireNonNull(environment.<JsonNode>getObject())
                    .path("__typename")
                    .asString());

    /** GitHub lets gh ask for the state of an issue and of a pull request under one key, which the standard forbids. */
    private static final Predicate<OperationValidationRule> RULES =
            Predicate.not(OperationValidationRule.OVERLAPPING_FIELDS_CAN_BE_MERGED::equals);

    private GitHubSchema() {}

    static JsonNode answer(JsonNode request, FieldSource source) {
        Map<String, Object> variables = request.hasNonNull("variables")
                ? Json.MAPPER.convertValue(request.get("variables"), new TypeReference<>() {})
                : Map.of();
        ExecutionInput input = ExecutionInput.newExecutionInput(
                        request.path("query").asString())
                .variables(variables)
                .root(Response.object())
                .graphQLContext(Map.of(
                        FieldSource.class, source,
                        ParseAndValidate.INTERNAL_VALIDATION_PREDICATE_HINT, RULES,
                        GoodFaithIntrospection.GOOD_FAITH_INTROSPECTION_DISABLED, true))
                .build();
        return Json.MAPPER.valueToTree(ENGINE.get().execute(input).toSpecification());
    }

    @Override
    public boolean providesScalar(ScalarWiringEnvironment environment) {
        return !ScalarInfo.isGraphqlSpecifiedScalar(
                environment.getScalarTypeDefinition().getName());
    }

    @Override
    public GraphQLScalarType getScalar(ScalarWiringEnvironment environment) {
        return Scalars.GraphQLString.transform(
                scalar -> scalar.name(environment.getScalarTypeDefinition().getName()));
    }

    @Override
    public boolean providesTypeResolver(InterfaceWiringEnvironment environment) {
        return true;
    }

    @Override
    public TypeResolver getTypeResolver(InterfaceWiringEnvironment environment) {
        return BY_TYPENAME;
    }

    @Override
    public boolean providesTypeResolver(UnionWiringEnvironment environment) {
        return true;
    }

    @Override
    public TypeResolver getTypeResolver(UnionWiringEnvironment environment) {
        return BY_TYPENAME;
    }

    @Override
    public DataFetcher<?> getDefaultDataFetcher(FieldWiringEnvironment environment) {
        return GitHubSchema::fetch;
    }

    private static GraphQL load() {
        var types = new SchemaParser()
                .parse(TestTools.nodeModules()
                        .resolve("@octokit/graphql-schema/schema.graphql")
                        .toFile());
        return GraphQL.newGraphQL(new FastSchemaGenerator()
                        .makeExecutableSchema(
                                SchemaGenerator.Options.defaultOptions().withValidation(false),
                                types,
                                RuntimeWiring.newRuntimeWiring()
                                        .wiringFactory(new GitHubSchema())
                                        .build()))
                .build();
    }

    private static @Nullable Object fetch(DataFetchingEnvironment environment) {
        FieldSource source = requireNonNull(environment.getGraphQlContext().get(FieldSource.class));
        JsonNode value = source.valueOf(
                GraphQLTypeUtil.unwrapAll(environment.getParentType()).getName(),
                requireNonNull(environment.getSource()),
                environment.getField().getName(),
                Json.MAPPER.valueToTree(environment.getArguments()));
        if (value.isMissingNode()) {
            return environment.getFieldType() instanceof GraphQLNonNull needed
                    ? plainest(needed.getWrappedType())
                    : null;
        }
        return value.isArray()
                ? value.valueStream().toList()
                : value.isObject() ? value : Json.MAPPER.treeToValue(value, Object.class);
    }

    private static Object plainest(GraphQLType type) {
        return switch (type) {
            case GraphQLList _ -> List.of();
            case GraphQLEnumType choices -> choices.getValues().getFirst().getName();
            case GraphQLScalarType scalar ->
                switch (scalar.getName()) {
                    case "Int", "Float" -> 0;
                    case "Boolean" -> false;
                    case "DateTime" -> "2026-01-01T00:00:00Z";
                    default -> "";
                };
            default -> Response.object().put("__typename", "User");
        };
    }
}
