package dev.conclave.standalone;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.display.Listing;
import dev.conclave.cli.display.Style;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Topics;
import dev.conclave.standalone.kafka.BrokerAcls;
import dev.conclave.standalone.kafka.TopicSetup;
import dev.conclave.standalone.server.BrokerAccess;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AclBinding;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "topics",
        description = "Print the topics that Conclave needs, and the ACLs of each party. It asks no broker.",
        footer = {"", "Example:", "  conclave topics --json"})
final class TopicsCommand implements Runnable {
    @Mixin
    private Locations locations = new Locations();

    @Option(names = "--json", description = "Print them as JSON.")
    private boolean json;

    record Needs(List<NeededTopic> topics, List<Acl> acls) {}

    record NeededTopic(String name, String audience, int partitions, Map<String, String> settings) {
        static NeededTopic of(NewTopic topic, String prefix) {
            boolean open = topic.name().equals(prefix + Topics.DEAD_LETTERS)
                    || Topics.PUBLIC.stream().anyMatch(one -> one.name(prefix).equals(topic.name()));
            return new NeededTopic(
                    topic.name(), open ? "public" : "internal", topic.numPartitions(), new TreeMap<>(topic.configs()));
        }

        List<String> cells() {
            String text = settings.entrySet().stream()
                    .map(setting -> setting.getKey() + "=" + setting.getValue())
                    .collect(Collectors.joining(" "));
            return List.of(name, audience, Integer.toString(partitions), text);
        }
    }

    record Acl(String principal, String permission, String operation, String resource, String pattern, String name) {
        static Acl of(AclBinding acl) {
            return new Acl(
                    acl.entry().principal(),
                    lower(acl.entry().permissionType()),
                    lower(acl.entry().operation()),
                    lower(acl.pattern().resourceType()),
                    lower(acl.pattern().patternType()),
                    acl.pattern().name());
        }

        List<String> cells() {
            return List.of(principal, permission, operation, resource, pattern, name);
        }

        private static String lower(Enum<?> constant) {
            return constant.name().toLowerCase(Locale.ROOT);
        }
    }

    @Override
    public void run() {
        TopicSetup setup = Inputs.checked(() -> new BrokerAccess(locations.configFile(), System.getenv()))
                .topics();
        String prefix = setup.prefix();
        var needs = new Needs(
                setup.topics().map(topic -> NeededTopic.of(topic, prefix)).toList(),
                BrokerAcls.ofAll(prefix).stream().map(Acl::of).toList());
        PrintWriter out = Streams.out();
        if (json) {
            out.println(Json.MAPPER.valueToTree(needs).toPrettyString());
            return;
        }
        Listing.of(
                        List.of("TOPIC", "AUDIENCE", "PARTITIONS", "SETTINGS"),
                        needs.topics().stream().map(NeededTopic::cells),
                        Style.PLAIN)
                .forEach(out::println);
        out.println();
        Listing.of(
                        List.of("PRINCIPAL", "PERMISSION", "OPERATION", "RESOURCE", "PATTERN", "NAME"),
                        needs.acls().stream().map(Acl::cells),
                        Style.PLAIN)
                .forEach(out::println);
    }
}
