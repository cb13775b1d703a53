package dev.conclave.standalone;

import dev.conclave.cli.connection.HomeServer;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.display.Listing;
import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.display.Style;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.config.Home;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.text.Json;
import dev.conclave.standalone.kafka.DeadLetter;
import dev.conclave.standalone.server.BrokerAccess;
import dev.conclave.standalone.server.Logging;
import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ObjectNode;

@Command(
        name = "dead-letters",
        description = "Show and retry the Kafka records that were set aside.",
        subcommands = {DeadLettersCommand.Show.class, DeadLettersCommand.Replay.class},
        footer = {"", "Examples:", "  conclave dead-letters list", "  conclave dead-letters replay 0 3"})
final class DeadLettersCommand {
    private static KafkaSettings broker(Locations locations) throws IOException {
        Logging.QUIET.apply();
        BrokerAccess access = Inputs.checked(() -> new BrokerAccess(locations.configFile(), System.getenv()));
        if (access.outside().isPresent()) {
            return access.outside().orElseThrow();
        }
        HomeServer.require(locations);
        return access.embedded(Home.open(locations.home()));
    }

    @Command(
            name = "list",
            description = "List them, oldest first, each with its origin and the reason.",
            footer = {"", "Example:", "  conclave dead-letters list --json"})
    static final class Show implements Callable<Integer> {
        @Mixin
        private Locations locations = new Locations();

        @Option(names = "--json", description = "Print a line of JSON for each, with its value in Base64.")
        private boolean json;

        @Override
        public Integer call() throws IOException {
            var topic = new DeadLetterTopic(broker(locations));
            PrintWriter out = Streams.out();
            if (json) {
                topic.forEach(letter -> out.println(SafeText.json(Json.MAPPER.writeValueAsString(jsonOf(letter)))));
                return 0;
            }
            var rows = new ArrayList<List<String>>();
            topic.forEach(letter -> rows.add(List.of(
                    Long.toString(letter.offset()),
                    PlainJson.time(letter.time()),
                    letter.originTopic() + "/" + letter.originPartition() + "/" + letter.originOffset(),
                    SafeText.line(Objects.requireNonNullElse(letter.stored().key(), ""), 64),
                    letter.reason())));
            Listing.of(List.of("OFFSET", "TIME", "ORIGIN", "KEY", "REASON"), rows.stream(), Style.PLAIN)
                    .forEach(out::println);
            if (rows.isEmpty()) {
                Streams.err().println("There are no dead letters.");
            }
            return 0;
        }

        private static ObjectNode jsonOf(DeadLetter letter) {
            return Json.MAPPER
                    .createObjectNode()
                    .put("offset", letter.offset())
                    .put("time", PlainJson.time(letter.time()))
                    .put("origin_topic", letter.originTopic())
                    .put("origin_partition", new BigInteger(letter.originPartition()))
                    .put("origin_offset", new BigInteger(letter.originOffset()))
                    .put("consumer_group", letter.consumerGroup())
                    .put("reason", letter.reason())
                    .put("key", letter.stored().key())
                    .put("value_base64", letter.stored().value());
        }
    }

    @Command(
            name = "replay",
            description = "Publish them to their origin again. One that still cannot be used is set aside anew.",
            footer = {"", "Examples:", "  conclave dead-letters replay 0 3", "  conclave dead-letters replay --all"})
    static final class Replay implements Callable<Integer> {
        @Mixin
        private Locations locations = new Locations();

        @Parameters(paramLabel = "OFFSET", description = "From the first column of the list.")
        private Set<Long> offsets = new TreeSet<>();

        @Option(names = "--all", description = "Replay every one.")
        private boolean all;

        @Override
        public Integer call() throws IOException {
            if (all != offsets.isEmpty()) {
                throw new CommandFailure(CommandFailure.INVALID, "Give the offsets to replay, or --all.");
            }
            KafkaSettings kafka = broker(locations);
            var topic = new DeadLetterTopic(kafka);
            var possible = new HashSet<Long>();
            topic.forEach(letter -> letter.replay(kafka).ifPresent(_ -> possible.add(letter.offset())));
            List<Long> wrong =
                    offsets.stream().filter(one -> !possible.contains(one)).toList();
            if (!wrong.isEmpty()) {
                throw new CommandFailure(
                        CommandFailure.INVALID,
                        "Nothing was replayed: there is no dead letter with a value at " + wrong
                                + ". See: conclave dead-letters list");
            }
            PrintWriter out = Streams.out();
            topic.replay(
                    all ? possible : offsets,
                    letter -> out.println("Replayed " + letter.offset() + " to " + letter.originTopic() + "."));
            if (possible.isEmpty()) {
                Streams.err().println("There is nothing to replay.");
            }
            return 0;
        }
    }
}
