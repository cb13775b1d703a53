package dev.conclave.runapi.access;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.Control;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Topics;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.node.ObjectNode;

/** Makes, finds and revokes tokens. A change commits together with its {@code control} event. */
public final class TokenService {
    /** Tells a token from a JWT, and lets a scanner find one that has leaked. */
    static final String PREFIX = "conclave_";

    /** What an admin asks for. With no lifetime, the token works until it is revoked. */
    public record Order(
            String name,
            Role role,
            List<String> profiles,
            @Nullable Duration lifetime) {}

    /** A new token with its secret, which is known only now. */
    public record Issued(Token token, String secret) {
        @Override
        public String toString() {
            return "The new token " + token.id();
        }
    }

    private final TransactionTemplate transactions;
    private final TokenStore store;
    private final Outbox outbox;
    private final EventFactory events;
    private final Clock clock;

    TokenService(Database database, TokenStore store, Outbox outbox, EventFactory events, Clock clock) {
        this.transactions = database.transactions();
        this.store = store;
        this.outbox = outbox;
        this.events = events;
        this.clock = clock;
    }

    /** Empty if an active token has the name. */
    public Optional<Issued> create(Order order, Caller actor) {
        return requireNonNull(transactions.execute(_ -> {
            store.lock();
            Instant now = now();
            List<Token> earlier = store.named(order.name());
            if (earlier.stream().anyMatch(token -> token.isActive(now))) {
                return Optional.empty();
            }
            var token = new Token(
                    earlier.isEmpty() ? order.name() : order.name() + "." + (earlier.size() + 1),
                    order.name(),
                    order.role(),
                    order.profiles(),
                    now,
                    actor.id(),
                    order.lifetime() == null ? null : now.plus(order.lifetime()),
                    null,
                    null,
                    null);
            String secret = PREFIX + Tokens.random();
            // A fast hash is enough, since 256 random bits cannot be guessed.
            store.insert(token, Tokens.sha256(secret));
            announce("create_token", token, actor, creationOf(token).toString());
            return Optional.of(new Issued(token, secret));
        }));
    }

    /** The newest token of that name, now revoked. Doing so twice is the same as doing it once. */
    public Optional<Token> revoke(String name, Caller actor) {
        return requireNonNull(transactions.execute(_ -> {
            newest(name).ifPresent(token -> {
                if (store.revoke(token.id(), actor.id(), now())) {
                    announce("revoke_token", token, actor, null);
                }
            });
            return newest(name);
        }));
    }

    /** Oldest first, whatever their status. */
    public List<Token> all() {
        return store.all();
    }

    /** Who holds the active token of that name. The home's own is named {@code admin}. */
    public Optional<Caller> holderOf(String name) {
        return name.equals(Caller.ADMIN.id())
                ? Optional.of(Caller.ADMIN)
                : newest(name).filter(token -> token.isActive(now())).map(Token::holder);
    }

    private Optional<Token> newest(String name) {
        return store.named(name).stream().findFirst();
    }

    private Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }

    private static ObjectNode creationOf(Token token) {
        ObjectNode changes = Json.MAPPER.createObjectNode();
        changes.putObject("role").put("to", token.role().label());
        if (!token.profiles().isEmpty()) {
            changes.putObject("profiles").set("to", Json.MAPPER.valueToTree(token.profiles()));
        }
        if (token.expiresAt() != null) {
            changes.putObject("expires_at").put("to", PlainJson.time(token.expiresAt()));
        }
        return changes;
    }

    private void announce(String action, Token token, Caller actor, @Nullable String changes) {
        Event event = events.ofRun(Topics.SYSTEM_KEY, EventTypes.CONTROL, Tokens.random());
        event.setControl(Control.newBuilder()
                .setAction(action)
                .setActor(actor.id())
                .setSubject(token.id())
                .setChanges(changes)
                .build());
        outbox.add(event);
    }
}
