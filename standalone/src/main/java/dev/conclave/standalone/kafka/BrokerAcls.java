package dev.conclave.standalone.kafka;

import dev.conclave.schemas.Topic;
import dev.conclave.schemas.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** The ACLs that each party needs on the broker. */
public final class BrokerAcls {
    private final String prefix;
    private final String principal;
    private final List<AclBinding> acls = new ArrayList<>();

    private BrokerAcls(String prefix, String name) {
        this.prefix = prefix;
        this.principal = "User:" + name;
    }

    /** Those of every service, of the {@code operator} who replays dead letters, and of an {@code outsider}. */
    public static List<AclBinding> ofAll(String prefix) {
        return Stream.of(
                        service(prefix, "run-api")
                                .reads(Topics.RUN_REQUESTS, Topics.EVENTS, Topics.HEARTBEATS)
                                .reads(Topics.AGENT_TASKS, Topics.GRANTS, Topics.CONTROL)
                                .writes(
                                        Topics.EVENTS,
                                        Topics.RESULTS,
                                        Topics.AGENT_TASKS,
                                        Topics.GRANTS,
                                        Topics.CONTROL)
                                .joins("intake", PatternType.LITERAL)
                                .joins("scheduler", PatternType.LITERAL)
                                .deadLetters(AclOperation.WRITE),
                        service(prefix, "sandbox-manager")
                                .reads(Topics.AGENT_TASKS, Topics.CONTROL)
                                .writes(Topics.EVENTS),
                        service(prefix, "worker-bridge")
                                .reads(Topics.GRANTS, Topics.HEARTBEATS)
                                .writes(Topics.EVENTS),
                        service(prefix, "gateway")
                                .reads(Topics.GRANTS, Topics.CONTROL, Topics.HEARTBEATS)
                                .writes(Topics.EVENTS),
                        service(prefix, "audit-service")
                                .reads(Topics.EVENTS)
                                .joins("audit-", PatternType.PREFIXED)
                                .deadLetters(AclOperation.WRITE),
                        service(prefix, "synthesis-service")
                                .reads(Topics.EVENTS)
                                .writes(Topics.EVENTS)
                                .joins("synthesis", PatternType.LITERAL)
                                .deadLetters(AclOperation.WRITE),
                        new BrokerAcls(prefix, "operator")
                                .deadLetters(AclOperation.READ)
                                .writes(Topics.RUN_REQUESTS, Topics.EVENTS),
                        outsider(prefix, "outsider"))
                .flatMap(party -> party.acls.stream())
                .toList();
    }

    /** Those of a client that has not logged in, which is an outsider. */
    public static List<AclBinding> ofAnonymous(String prefix) {
        return List.copyOf(outsider(prefix, "ANONYMOUS").acls);
    }

    /**
     * A stranger in a service's group would be given its partitions, or could move its offsets past events. With no
     * prefix nothing tells those groups from others, so none is granted.
     */
    private static BrokerAcls outsider(String prefix, String name) {
        var outsider = new BrokerAcls(prefix, name);
        if (!prefix.isEmpty()) {
            outsider.add(AclPermissionType.DENY, AclOperation.ALL, ResourceType.GROUP, prefix, PatternType.PREFIXED)
                    .add(AclPermissionType.ALLOW, AclOperation.READ, ResourceType.GROUP, "*", PatternType.LITERAL);
        }
        return outsider.writes(Topics.RUN_REQUESTS)
                .reads(Topics.PUBLIC.toArray(Topic<?>[]::new))
                .deadLetters(AclOperation.READ);
    }

    /** Each service looks at its start whether all topics exist, and sends heartbeats. */
    private static BrokerAcls service(String prefix, String name) {
        var service = new BrokerAcls(prefix, name);
        return service.add(
                        AclPermissionType.ALLOW,
                        AclOperation.DESCRIBE,
                        ResourceType.TOPIC,
                        prefix.isEmpty() ? "*" : prefix,
                        prefix.isEmpty() ? PatternType.LITERAL : PatternType.PREFIXED)
                .writes(Topics.HEARTBEATS);
    }

    private BrokerAcls reads(Topic<?>... topics) {
        Stream.of(topics).forEach(topic -> onTopic(AclOperation.READ, topic.suffix()));
        return this;
    }

    private BrokerAcls writes(Topic<?>... topics) {
        Stream.of(topics).forEach(topic -> onTopic(AclOperation.WRITE, topic.suffix()));
        return this;
    }

    private BrokerAcls deadLetters(AclOperation operation) {
        return onTopic(operation, Topics.DEAD_LETTERS);
    }

    private BrokerAcls joins(String group, PatternType pattern) {
        return add(AclPermissionType.ALLOW, AclOperation.READ, ResourceType.GROUP, prefix + group, pattern);
    }

    private BrokerAcls onTopic(AclOperation operation, String suffix) {
        return add(AclPermissionType.ALLOW, operation, ResourceType.TOPIC, prefix + suffix, PatternType.LITERAL);
    }

    private BrokerAcls add(
            AclPermissionType permission, AclOperation operation, ResourceType type, String name, PatternType pattern) {
        acls.add(new AclBinding(
                new ResourcePattern(type, name, pattern),
                new AccessControlEntry(principal, "*", operation, permission)));
        return this;
    }
}
