package dev.conclave.runapi.teams;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.budgets.Spender;
import dev.conclave.kit.text.Json;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.cluster.UnavailableException;
import dev.conclave.schemas.BudgetState;
import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** How the named budgets stand. A runner sees those that can cover its runs, and not whom else they cover. */
@RestController
public final class BudgetRoutes {
    private final ClusterView cluster;

    BudgetRoutes(ClusterView cluster) {
        this.cluster = cluster;
    }

    @GetMapping("/api/v1/budgets")
    ResponseEntity<byte[]> list(Caller caller) {
        if (!cluster.hasGateway()) {
            throw new UnavailableException(
                    "No gateway is running, so the budgets are not known. Try again once one is.");
        }
        ObjectNode reply = Json.MAPPER.createObjectNode();
        ArrayNode budgets = reply.putArray("budgets");
        for (BudgetState budget : cluster.budgets()) {
            if (!caller.isConfined()) {
                budgets.add(PlainJson.of(budget));
            } else if (covers(budget, caller)) {
                budgets.add(PlainJson.of(budget).remove(List.of("profiles", "owners")));
            }
        }
        return JsonResponses.ok(reply);
    }

    private static boolean covers(BudgetState budget, Caller runner) {
        return runner.profiles().stream()
                .anyMatch(
                        profile -> Spender.of(profile, runner.id()).isAmong(budget.getProfiles(), budget.getOwners()));
    }
}
