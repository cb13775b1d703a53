package dev.conclave.synthesis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.kafka.BadRecordException;
import dev.conclave.kit.kafka.Delivery;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.kafka.RecordDecoder;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.SynthesisRequested;
import dev.conclave.schemas.Topics;
import dev.conclave.synthesis.strategies.StrategySelector;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers each request on Kafka. A run waits for that answer, so only an outage may leave a request without one. */
final class SynthesisConsumer {
    private static final Logger LOG = LoggerFactory.getLogger(SynthesisConsumer.class);

    private record Request(String runId, SynthesisRequested detail) {}

    private final Publisher publisher;
    private final EventFactory events;
    private final LargeValues largeValues;

    SynthesisConsumer(Publisher publisher, EventFactory events, LargeValues largeValues) {
        this.publisher = publisher;
        this.events = events;
        this.largeValues = largeValues;
    }

    /** Goes by the header alone, since nearly all events are of other types. */
    static Optional<ConsumerRecord<String, byte[]>> pick(ConsumerRecord<String, byte[]> record) {
        Header type = record.headers().lastHeader(Topics.TYPE_HEADER);
        boolean wanted = type != null
                && type.value() != null
                && EventTypes.SYNTHESIS_REQUESTED.equals(new String(type.value(), UTF_8));
        return wanted ? Optional.of(record) : Optional.empty();
    }

    void answer(List<Delivery<ConsumerRecord<String, byte[]>>> batch) {
        List<Request> requests = batch.stream().map(this::read).toList();
        requests.stream()
                .map(request -> publish(request.runId(), decide(request.runId(), request.detail())))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private Request read(Delivery<ConsumerRecord<String, byte[]>> delivery) {
        try {
            Event event = RecordDecoder.decode(Topics.EVENTS, delivery.value());
            SynthesisRequested detail = event.getSynthesisRequested();
            if (detail == null) {
                throw new BadRecordException("The event has no synthesis_requested detail");
            }
            return new Request(event.getRunId(), detail);
        } catch (BadRecordException e) {
            String runId = delivery.key();
            if (runId != null) {
                // Round 0 answers whichever the run waits for.
                var unknown = SynthesisRequested.newBuilder()
                        .setRound(0)
                        .setStrategy("none")
                        .setTask("")
                        .build();
                String reason = "Synthesis could not read its request, which is now a dead letter: ";
                publish(runId, StrategySelector.failure(unknown, reason + e.getMessage()))
                        .join();
            }
            throw e;
        }
    }

    private SynthesisCompleted decide(String runId, SynthesisRequested request) {
        try {
            return StrategySelector.answer(runId, request, largeValues::whole);
        } catch (UncheckedIOException e) {
            // A blob is stored before any record names it, so waiting mends every fault of the disk but this one.
            if (!(e.getCause() instanceof NoSuchFileException)) {
                throw e;
            }
            LOG.atError().addKeyValue("run", runId).setCause(e).log("A blob is missing");
            return StrategySelector.failure(
                    request,
                    "A text of this run is missing from the blob store. Check that all services share one store,"
                            + " then submit the run again.");
        } catch (RuntimeException e) {
            // A pure function would fail again on each retry, and hold up every run behind this one.
            LOG.atError().addKeyValue("run", runId).setCause(e).log("Synthesis failed");
            return StrategySelector.failure(
                    request, "Synthesis failed: " + e + ". The agents' answers are kept in the run.");
        }
    }

    private CompletableFuture<Void> publish(String runId, SynthesisCompleted answer) {
        Event event = events.ofRun(runId, EventTypes.SYNTHESIS_COMPLETED, String.valueOf(answer.getRound()));
        event.setSynthesisCompleted(answer);
        return publisher.publish(event);
    }
}
