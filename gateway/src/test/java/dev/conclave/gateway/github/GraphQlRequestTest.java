package dev.conclave.gateway.github;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.gateway.http.Refusal;
import dev.conclave.kit.text.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class GraphQlRequestTest {
    private static final String SHOP = "repository(owner: \"acme\", name: \"shop\")";
    private static final String CLOSE = "closePullRequest(input: {pullRequestId: \"A\"}) {clientMutationId}";
    private static final String MERGE = "mergePullRequest(input: {pullRequestId: \"A\"}) {clientMutationId}";

    static Stream<List<String>> refused() {
        return Stream.of(
                List.of("mutation {closePullRequest: " + MERGE + "}", "mutation mergePullRequest"),
                List.of("mutation {" + CLOSE + MERGE + "}", "mutation mergePullRequest"),
                List.of(
                        "mutation {...m} fragment m on Mutation {... on Mutation {" + MERGE + "}}",
                        "mutation mergePullRequest"),
                List.of("mutation {" + MERGE.replace(") {", ") @skip(if: false) {") + "}", "mutation mergePullRequest"),
                List.of("query A {viewer {login}} mutation B {" + MERGE + "}", "exactly one operation"),
                List.of("mutation {a: " + CLOSE + " b: " + CLOSE + "}", "must be one field"),
                List.of("mutation {... {" + CLOSE + "}}", "must be one field"),
                List.of("mutation {" + CLOSE.replace("\"A\"", "\"A\", pullRequestId: \"B\"") + "}", "given twice"),
                List.of(
                        "mutation {updatePullRequest(input: {pullRequestId: \"A\", labelIds: [\"automerge\"]}) {clientMutationId}}",
                        "Setting labelIds"),
                List.of("mutation {" + CLOSE.replace("\"A\"", "7") + "}", "must be text"),
                List.of(
                        "mutation {"
                                + CLOSE.replace("clientMutationId", "pullRequest {author {repositories {totalCount}}}")
                                + "}",
                        "field repositories"),
                List.of(
                        "mutation {" + CLOSE.replace("clientMutationId", "conclaveOpened: pullRequest {number}") + "}",
                        "gateway's own"),
                List.of("subscription {anything}", "A subscription"),
                List.of("{repository: search(query: \"x\", type: ISSUE) {issueCount}}", "query search"),
                List.of("{nodes(ids: [\"A\"]) {id}}", "query nodes"),
                List.of("{viewer {repositories(first: 9) {nodes {name}}}}", "field repositories"),
                List.of("{viewer {email}}", "field email"),
                List.of("{" + SHOP + " {owner {repository(name: \"other\") {description}}}}", "field repository"),
                List.of("{" + SHOP + " {parent {issues {nodes {title}}}}}", "field issues"),
                List.of(
                        "{" + SHOP + " {...f parent {...f}}} fragment f on Repository {issues {totalCount}}",
                        "field issues"),
                List.of("{" + SHOP + " {issue(number: 1) {timelineItems {totalCount}}}}", "field timelineItems"),
                List.of("{" + SHOP + " {name: tempCloneToken}}", "field tempCloneToken"),
                List.of("{" + SHOP + " {pullRequest(number: 1) {mergeCommit {tarballUrl}}}}", "field tarballUrl"),
                List.of(
                        "{" + SHOP + " {...f}} fragment f on Repository {id} fragment f on Repository {name}",
                        "given twice"),
                List.of("{" + SHOP + " {...missing}}", "not defined"),
                List.of("{repository(owner: \"acme\", owner: \"other\", name: \"shop\") {id}}", "given twice"),
                List.of("{repository(owner: \"acme/shop/..\", name: \"x\") {id}}", "not the name of a repository"),
                List.of("{repository(owner: $o, name: \"x\") {id}}", "not declared"),
                List.of("query($o: String = $o) {repository(owner: $o, name: \"x\") {id}}", ""),
                List.of("{" + "a {".repeat(2000), "not valid GraphQL"));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void shouldRefuse(List<String> queryAndReason) {
        assertThatThrownBy(() -> read(queryAndReason.getFirst(), Map.of()))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(queryAndReason.getLast());
    }

    @Test
    void shouldFindEveryRepositoryBehindAliasesFragmentsAndDefaults() throws Refusal {
        GraphQlRequest request = read("""
                query($o: String = "unused", $n: String = "fallback") {a: %s {id} ...more}
                fragment more on Query {b: repository(owner: $o, name: $n) {id} ...more}""".formatted(SHOP), Map.of("o", "other"));

        assertThat(request.repositories()).extracting(Object::toString).containsExactly("acme/shop", "other/fallback");
    }

    @Test
    void shouldSendWhatItCheckedAndNotTheAgentsText() throws Refusal {
        GraphQlRequest request = read(
                "mutation($id: ID!) {# a comment\n addComment(input: {subjectId: $id, body: \"a\\\"} \\\\\"}) {clientMutationId}}",
                Map.of("id", "A"));

        GraphQlRequest again = GraphQlRequest.read(GraphQlDocument.parse(Json.MAPPER.readTree(request.body())));

        assertThat(request.body()).doesNotContain("a comment");
        assertThat(again.nodeIds()).containsExactly("A");
        assertThat(again.input().path("body").asString()).isEqualTo("a\"} \\");
    }

    @Test
    void shouldNarrowOneFragmentForEachPlaceWhereItIsSpread() throws Refusal {
        GraphQlRequest request =
                read("{" + SHOP + " {...f parent {...f}}} fragment f on Repository {id homepageUrl}", Map.of());

        assertThat(request.body())
                .contains("f_CONTENT on Repository {id homepageUrl}")
                .contains("f_OUTLINE on Repository {id conclaveWithheld_homepageUrl:__typename}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"[{\"query\": \"{viewer {login}}\"}]", "{\"query\": \"{viewer {login}}\", \"variables\": \"{}\"}"
            })
    void shouldRefuseABatchAndVariablesAsText(String body) {
        assertThatThrownBy(() -> GraphQlDocument.parse(Json.MAPPER.readTree(body)))
                .hasMessageContaining("must be one object");
    }

    private static GraphQlRequest read(String query, Map<String, String> variables) throws Refusal {
        return GraphQlRequest.read(
                GraphQlDocument.parse(Json.MAPPER.valueToTree(Map.of("query", query, "variables", variables))));
    }
}
