package dev.conclave.runapi.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.config.Limits;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.TextDecoder;
import dev.conclave.kit.kafka.BadRecordException;
import dev.conclave.kit.kafka.Delivery;
import dev.conclave.kit.kafka.RecordDecoder;
import dev.conclave.kit.kafka.Subscriptions;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.access.Role;
import dev.conclave.runapi.access.TokenService;
import dev.conclave.runapi.agents.NameRule;
import dev.conclave.runapi.runfile.RefusedException;
import dev.conclave.runapi.runfile.RunFile;
import dev.conclave.scheduler.lineage.UnfitParentException;
import dev.conclave.schemas.RunRequest;
import dev.conclave.schemas.Topics;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.MessageListenerContainer;
import tools.jackson.core.JacksonException;

/** Takes in the runs that other systems publish. What is no request at all, or takes another run's id, is a dead letter. */
public final class RunRequestConsumer {
    private final RunIntake intake;
    private final Limits limits;
    private final KafkaSettings kafka;
    private final String runAs;
    private final TokenService tokens;

    private RunRequestConsumer(
            RunIntake intake, Limits limits, KafkaSettings kafka, String runAs, TokenService tokens) {
        this.kafka = kafka;
        this.intake = intake;
        this.limits = limits;
        this.runAs = runAs;
        this.tokens = tokens;
    }

    /** The runs belong to the token named {@code runAs}, which is looked up for each request. */
    public static MessageListenerContainer listen(
            Subscriptions subscriptions, RunIntake intake, Limits limits, String runAs, TokenService tokens) {
        var feed = new RunRequestConsumer(intake, limits, subscriptions.kafka(), runAs, tokens);
        return subscriptions.listen(
                Topics.RUN_REQUESTS, "intake", record -> Optional.of(feed.decode(record)), batch -> {
                    try {
                        batch.forEach(feed::take);
                    } catch (ConflictException e) {
                        throw new BadRecordException(String.valueOf(e.getMessage()), e);
                    }
                });
    }

    private RunRequest decode(ConsumerRecord<String, byte[]> record) {
        byte[] value = record.value();
        if (value == null || value.length == 0 || value[0] == 0) {
            return RecordDecoder.decode(Topics.RUN_REQUESTS, record, kafka.registry());
        }
        String neither =
                "The value is neither a RunRequest in the Confluent wire format nor a run file as a JSON object";
        try {
            String text = TextDecoder.decode(value, "value");
            if (!Json.MAPPER.readTree(text).isObject()) {
                throw new BadRecordException(neither);
            }
            return RunRequest.newBuilder().setRunFile(text).build();
        } catch (InvalidDocumentException | JacksonException e) {
            throw new BadRecordException(neither, e);
        }
    }

    private void take(Delivery<RunRequest> delivery) {
        byte[] bytes = delivery.value().getRunFile().getBytes(UTF_8);
        Optional<Caller> owner = tokens.holderOf(runAs).filter(holder -> holder.role() != Role.AUDITOR);
        Submitter submitter = Submitter.overKafka(owner.orElse(Caller.ADMIN));
        RunFile file = null;
        try {
            file = submitter.withOwnProfile(RunFile.parse(bytes, limits));
            Optional<String> fault = owner.isPresent()
                    ? faultOf(delivery, file, owner.get())
                    : Optional.of("kafka.run_as names '" + runAs + "', but no active runner or admin token has that"
                            + " name. An admin can make one: conclave token create " + runAs + " --role runner");
            if (fault.isPresent()) {
                reject(delivery, file, submitter, fault.get());
            } else {
                intake.accept(idOf(delivery, file), file, submitter);
            }
        } catch (RefusedException | OverLimitException | UnfitParentException e) {
            reject(delivery, file, submitter, String.valueOf(e.getMessage()));
        } catch (ForbiddenProfileException e) {
            reject(delivery, file, submitter, e.problem().toString());
        }
    }

    private void reject(Delivery<RunRequest> delivery, @Nullable RunFile file, Submitter submitter, String reason) {
        String id = idOf(delivery, file);
        if (file == null) {
            intake.reject(id, Tokens.sha256(delivery.value().getRunFile()), "", Map.of(), submitter, reason);
        } else {
            intake.reject(id, file.contentSha256(), file.task(), file.metadata(), submitter, reason);
        }
    }

    private Optional<String> faultOf(Delivery<RunRequest> delivery, RunFile file, Caller owner) {
        String profile = intake.profileOf(file, owner);
        return faultOfId(delivery, file)
                .or(() -> kafka.requestProfiles()
                        .filter(allowed -> !allowed.contains(profile))
                        .map(allowed -> "profile: '" + Texts.shorten(profile, 80)
                                + "' is not open to requests over Kafka; kafka.profiles admits " + allowed));
    }

    private static Optional<String> faultOfId(Delivery<RunRequest> delivery, RunFile file) {
        Optional<String> given = givenId(delivery, file);
        try {
            var _ = given.map(NameRule::check);
        } catch (IllegalArgumentException e) {
            return Optional.of("id: " + e.getMessage());
        }
        return file.id()
                .filter(own -> !given.orElseThrow().equals(own))
                .map(own -> "id: the request says '" + given.orElseThrow() + "', but its file says '" + own
                        + "'; remove one");
    }

    private static String idOf(Delivery<RunRequest> delivery, @Nullable RunFile file) {
        return givenId(delivery, file)
                .filter(NameRule::isValid)
                .orElse("kafka-" + delivery.partition() + "-" + delivery.offset());
    }

    private static Optional<String> givenId(Delivery<RunRequest> delivery, @Nullable RunFile file) {
        return Optional.ofNullable(delivery.value().getId())
                .filter(id -> !id.isEmpty())
                .or(() -> Optional.ofNullable(file).flatMap(RunFile::id))
                .or(() -> Optional.ofNullable(delivery.key())
                        .filter(key -> !key.isEmpty() && !key.equals(Topics.SYSTEM_KEY)));
    }
}
