package dev.conclave.worker.answers;

import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks an answer against {@code output_schema}. Only this class loads the validator, and only an agent with a schema. */
public final class OutputSchema {
    private static final int FAULTS_SHOWN = 10;

    private OutputSchema() {}

    /** A success with the checked value as its output, or else a failure that lists what is wrong. */
    public static Outcome check(String schemaText, Outcome outcome) {
        if (!(outcome instanceof Outcome.Succeeded success)) {
            return outcome;
        }
        String reason;
        try {
            Schema schema = compile(schemaText);
            List<String> faults = List.of();
            for (Object candidate : candidates(success.answer(), schemaText)) {
                List<String> found = faultsOf(schema, candidate);
                if (found.isEmpty()) {
                    return new Outcome.Succeeded(checked(success.answer(), candidate), success.exitCode());
                }
                faults = faults.isEmpty() ? found : faults;
            }
            reason = faults.isEmpty()
                    ? "The answer is not JSON, which output_schema requires."
                    : "The answer does not satisfy output_schema: " + String.join("; ", faults);
        } catch (BoundedPatterns.TooCostlyException e) {
            reason = String.valueOf(e.getMessage());
        } catch (RuntimeException | StackOverflowError e) {
            reason = "output_schema cannot be used. It must be valid, and each $ref must lead to a part of it: " + e;
        }
        return new Outcome.Failed(FailureKind.BAD_OUTPUT, reason, success.exitCode());
    }

    /** Where the schema has its own use for a member named {@code answer}, the other members belong to the answer too. */
    private static Answer checked(Answer answer, Object output) {
        JsonFields object = JsonFields.of(output);
        Object member = object.get("answer");
        boolean unwrapped = member != null && WorkerJson.asText(member).equals(answer.text());
        return (unwrapped && AnswerParser.hasOtherMembers(object) ? answer.withText(WorkerJson.write(output)) : answer)
                .withOutput(output);
    }

    private static Schema compile(String text) {
        return SchemaRegistry.withDefaultDialect(
                        SpecificationVersion.DRAFT_2020_12,
                        registry -> registry.schemaLoader(loader -> loader.fetchRemoteResources(false))
                                .schemaRegistryConfig(SchemaRegistryConfig.builder()
                                        .regularExpressionFactory(new BoundedPatterns())
                                        .build()))
                .getSchema(text, InputFormat.JSON);
    }

    private static List<String> faultsOf(Schema schema, Object value) {
        return schema.validate(WorkerJson.write(value), InputFormat.JSON).stream()
                .limit(FAULTS_SHOWN)
                .map(fault -> ("$" + fault.getInstanceLocation() + ": " + fault.getMessage()))
                .toList();
    }

    /** The values that the agent may have meant, the likeliest first. */
    private static List<Object> candidates(Answer answer, String schemaText) {
        var candidates = new ArrayList<Object>();
        if (answer.structured() != null) {
            candidates.add(answer.structured());
        }
        Optional<Object> whole = WorkerJson.parse(answer.text());
        List<AnswerParser.Block> blocks = whole.isPresent() ? List.of() : AnswerParser.exactBlocks(answer.text());
        whole.ifPresent(candidates::add);
        if (!blocks.isEmpty()) {
            candidates.add(blocks.getLast().value());
        }
        // Prose would pass a schema that only lists required members, so it counts only where a string is asked for.
        JsonFields schema = JsonFields.of(WorkerJson.parse(schemaText).orElse(null));
        if (schema.text("type", "").equals("string") || schema.list("enum").contains(answer.text())) {
            candidates.add(answer.text());
        }
        return candidates;
    }
}
