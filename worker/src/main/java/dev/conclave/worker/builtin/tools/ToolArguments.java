package dev.conclave.worker.builtin.tools;

import dev.conclave.worker.builtin.text.Clip;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The arguments of one call. */
record ToolArguments(JsonFields given) {
    /** Refuses a member that the tool does not have, since the model would take it to have had an effect. */
    static ToolArguments parse(String text, Set<String> known) throws ToolException {
        if (!(WorkerJson.parse(text).orElse(null) instanceof JsonFields given)) {
            throw new ToolException("The arguments are not one JSON object, and may have been cut off at the output"
                    + " limit. Make the call again. They were: " + Clip.middle(text, 400));
        }
        for (String name : given.members().keySet()) {
            if (!known.contains(name)) {
                throw new ToolException("There is no argument '" + name + "'. Use " + String.join(", ", known) + ".");
            }
        }
        return new ToolArguments(given);
    }

    String text(String name) throws ToolException {
        String text = given.text(name);
        if (text == null) {
            throw new ToolException("The argument '" + name + "' must be given, as a string.");
        }
        return text;
    }

    String text(String name, String otherwise) throws ToolException {
        return given.get(name) == null ? otherwise : text(name);
    }

    /** Small models often put a number in quotes. */
    int number(String name, int least, int most, int otherwise) throws ToolException {
        Object value = given.get(name);
        if (value == null) {
            return otherwise;
        }
        String digits = WorkerJson.asText(value);
        long number = digits.matches("[0-9]{1,18}") ? Long.parseLong(digits) : -1;
        if (number < least || number > most) {
            throw new ToolException(
                    "The argument '" + name + "' must be a whole number from " + least + " to " + most + ".");
        }
        return (int) number;
    }

    int offset() throws ToolException {
        return number("offset", 0, Integer.MAX_VALUE, 0);
    }

    /** The values of those members that are given, with spaces between them. */
    static String summary(JsonFields given, String... names) {
        return Stream.of(names)
                .flatMap(name -> Stream.ofNullable(given.get(name)))
                .map(WorkerJson::asText)
                .collect(Collectors.joining(" "));
    }
}
