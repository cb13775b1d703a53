package dev.conclave.runapi.access;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import dev.conclave.runapi.agents.NameRule;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;

/**
 * What the configuration says about access.
 *
 * @param kafkaRunAs the name of the token that owns the runs from Kafka
 */
public record AccessSettings(Optional<OidcSettings> oidc, String kafkaRunAs) {
    public static AccessSettings read(Configuration configuration, Value root, Collection<String> profiles) {
        // The section is shared. Taking one of its entries passes no judgement on the others.
        Optional<String> runAs = configuration.read(
                Set.of("kafka"),
                shared -> Optional.ofNullable(shared.get("kafka").entries().get("run_as"))
                        .flatMap(name -> name.parse(NameRule::check)));
        return new AccessSettings(OidcSettings.read(root.get("oidc"), profiles), runAs.orElse(Caller.ADMIN.id()));
    }
}
