package dev.conclave.cli.batch;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.display.BatchReport;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.BatchClient;
import dev.conclave.client.ConclaveException;
import dev.conclave.client.JsonObject;
import java.time.Duration;

/** Stays with a batch until it has ended. Leaving changes nothing about the batch. */
record BatchWatcher(BatchClient batches, String id, ProcessEnvironment process) {
    private static final Duration ON_A_TERMINAL = Duration.ofSeconds(1);
    private static final Duration IN_A_LOG = Duration.ofSeconds(10);

    /** The ended batch, with its runs. A terminal shows one line of progress, and a log gets a line for each change. */
    JsonObject awaitEnd(boolean showProgress) {
        boolean redraws = showProgress && process.errIsTerminal();
        String shown = "";
        try {
            JsonObject batch = batches.progress(id, Duration.ZERO);
            while (batch.time("finished_at").isEmpty()) {
                String line = BatchReport.progress(batch);
                if (showProgress && !line.equals(shown)) {
                    process.err()
                            .append(redraws ? "\r" + line + "\u001b[K" : line + "\n")
                            .flush();
                    shown = line;
                }
                batch = batches.progress(id, redraws ? ON_A_TERMINAL : IN_A_LOG);
            }
            return batches.get(id);
        } catch (ConclaveException e) {
            throw new CommandFailure(
                    CommandFailure.FAILED,
                    FailureHandler.messageOf(e) + "\nThe batch is kept. See: conclave batch show " + id);
        } finally {
            if (redraws) {
                process.err().append("\r\u001b[K").flush();
            }
        }
    }
}
