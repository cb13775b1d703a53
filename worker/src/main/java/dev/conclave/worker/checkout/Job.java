package dev.conclave.worker.checkout;

import dev.conclave.worker.agent.Artifact;
import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Sandbox;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.forge.Forge;
import dev.conclave.worker.json.JsonObject;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an attempt does between its assignment and its verdict. */
public interface Job {
    /**
     * What a job hands over beside its verdict.
     *
     * @param changes as in {@code schemas/Changes.avsc}
     */
    record Product(@Nullable JsonObject changes, List<Artifact> artifacts) {
        public static final Product NONE = new Product(null, List.of());
    }

    /**
     * The job that the session's assignment asks for.
     *
     * @param forge null where the grant names no repository
     * @param agent runs the agent itself, once its workspace is ready
     */
    static Job of(Sandbox sandbox, Session session, @Nullable Forge forge, Driver agent) {
        var checkout = new Checkout(session.assignment().fields().object("checkout"));
        var site = new Site(sandbox, session, checkout, forge);
        return switch (checkout.job()) {
            case "" -> new AgentWork(site, agent);
            case "prepare" -> new Preparation(site);
            case "check" -> new Check(site);
            case "pull_request" -> new Proposal(site);
            default ->
                throw new SetupException("This worker does not know the job '" + checkout.job() + "'. Upgrade it.");
        };
    }

    Outcome run() throws IOException, InterruptedException;

    /** Asked for however {@link #run} ended. */
    default Product product() throws IOException, InterruptedException {
        return Product.NONE;
    }

    /** What is still worth sending when the worker is being stopped. */
    default Product salvage() throws IOException, InterruptedException {
        return Product.NONE;
    }
}
