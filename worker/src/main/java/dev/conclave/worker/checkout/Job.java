package dev.conclave.worker.checkout;

import dev.conclave.protocol.JobKind;
import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.OutputFile;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.forge.ForgeAccess;
import dev.conclave.worker.json.JsonFields;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an attempt does between its assignment and its verdict. */
public interface Job {
    /**
     * What a job hands over beside its verdict.
     *
     * @param changes as in {@code schemas/Changes.avsc}
     */
    record Product(@Nullable JsonFields changes, List<OutputFile> artifacts) {
        public static final Product NONE = new Product(null, List.of());
    }

    /**
     * The job that the session's assignment asks for.
     *
     * @param forge null where the grant names no repository
     * @param agent runs the agent itself, once its workspace is ready
     */
    static Job of(WorkerEnvironment sandbox, Session session, @Nullable ForgeAccess forge, Driver agent) {
        var checkout = new CheckoutSpec(session.assignment().fields().object("checkout"));
        Session own = session.assignment().hasCheckout() ? UserCommand.withProgramsInHome(session) : session;
        var start = new StartCommand(own, checkout.start());
        var context = new JobContext(sandbox, own, checkout, forge, start);
        Job job = switch (checkout.job()) {
            case "" -> new AgentJob(context, agent);
            case JobKind.PREPARE -> new PreparationJob(context);
            case JobKind.CHECK -> new CheckJob(context);
            case JobKind.PULL_REQUEST -> new PullRequestJob(context);
            default ->
                throw new SetupException("This worker does not know the job '" + checkout.job() + "'. Upgrade it.");
        };
        return new StartedJob(job, start);
    }

    Outcome run() throws IOException, InterruptedException;

    /** Asked for however {@link #run} ended. */
    default Product product() throws IOException, InterruptedException {
        return Product.NONE;
    }

    /** Writes the patch as it stands while the agent works. False where the job makes none. Any thread may call it. */
    default boolean writeChangesSoFar(Path file) throws IOException, InterruptedException {
        return false;
    }

    /** What is still worth sending when the worker is being stopped. */
    default Product salvage() throws IOException, InterruptedException {
        return Product.NONE;
    }
}
