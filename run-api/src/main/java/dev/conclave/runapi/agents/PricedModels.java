package dev.conclave.runapi.agents;

import dev.conclave.schemas.GatewayState;
import dev.conclave.schemas.Heartbeat;
import java.util.List;
import java.util.Objects;
import org.springframework.util.PatternMatchUtils;

/** What the gateways' heartbeats say of prices. The gateway decides on each call; this only spares a run that must fail. */
public final class PricedModels {
    private PricedModels() {}

    /** True only if there is a gateway, each has said which models it prices, and none prices this one. */
    public static boolean lack(List<Heartbeat> live, String model) {
        List<GatewayState> gateways = live.stream()
                .map(Heartbeat::getGateway)
                .filter(Objects::nonNull)
                .toList();
        // Claude Code takes short names and a suffix for the context's size, and calls the model by its full name.
        String called = model.replaceFirst("\\[1m]$", "");
        return !gateways.isEmpty()
                && !called.matches("default|best|opusplan|opus|sonnet|haiku|fable")
                && gateways.stream().noneMatch(gateway -> mayPrice(gateway, called));
    }

    private static boolean mayPrice(GatewayState gateway, String model) {
        List<String> priced = gateway.getPricedModels();
        // A dated snapshot has its model's price.
        return priced == null
                || priced.stream()
                        .anyMatch(name -> PatternMatchUtils.simpleMatch(name, model) || model.startsWith(name + "-20"));
    }
}
