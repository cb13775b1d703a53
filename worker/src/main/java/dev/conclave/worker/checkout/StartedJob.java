package dev.conclave.worker.checkout;

import dev.conclave.worker.agent.Outcome;
import java.io.IOException;
import java.nio.file.Path;

/** A job whose {@code start} command's servers end with it, before its changes are taken. */
record StartedJob(Job job, StartCommand start) implements Job {
    @Override
    public Outcome run() throws IOException, InterruptedException {
        try {
            return job.run();
        } finally {
            start.stop();
        }
    }

    @Override
    public Product product() throws IOException, InterruptedException {
        return job.product();
    }

    @Override
    public Product salvage() throws IOException, InterruptedException {
        return job.salvage();
    }

    @Override
    public boolean writeChangesSoFar(Path file) throws IOException, InterruptedException {
        return job.writeChangesSoFar(file);
    }
}
