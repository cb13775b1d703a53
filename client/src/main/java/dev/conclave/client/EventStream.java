package dev.conclave.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The events of a run from its start, as they happen. After a break it connects again and goes on from the last event
 * that it gave, so none is lost or repeated. It is for one thread.
 */
public final class EventStream implements AutoCloseable {
    private static final Duration PAUSE_AFTER_BREAK = Duration.ofMillis(100);

    private final Http http;
    private final String path;
    private final Duration patience;
    private @Nullable BufferedReader lines;
    private String lastId = "";
    private boolean ended;

    EventStream(Http http, String path, Duration patience) {
        this.http = http;
        this.path = path;
        this.patience = patience;
    }

    /**
     * Waits for the next event. Empty once the run's last event has been given.
     *
     * @throws ConclaveException if the server refuses the stream, or stays away past the client's patience
     */
    public Optional<Event> next() {
        while (!ended) {
            if (lines == null) {
                lines = Retry.within(patience, this::connect);
            }
            Optional<Event> event = read(lines);
            if (event.isPresent()) {
                if (event.get().endsRun()) {
                    close();
                }
                return event;
            }
            disconnect();
            Retry.sleep(PAUSE_AFTER_BREAK);
        }
        return Optional.empty();
    }

    @Override
    public void close() {
        ended = true;
        disconnect();
    }

    private BufferedReader connect() {
        var headers = new HashMap<>(Map.of("Accept", "text/event-stream, */*"));
        if (!lastId.isEmpty()) {
            headers.put("Last-Event-ID", lastId);
        }
        return new BufferedReader(new InputStreamReader(http.open(path, headers, Http.PATIENCE), UTF_8));
    }

    /** Empty at a break. An event counts only with its closing blank line, so one that was cut is asked for again. */
    private Optional<Event> read(BufferedReader reader) {
        var data = new StringBuilder();
        String id = lastId;
        try {
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                if (line.startsWith("data:")) {
                    data.append(line, "data:".length(), line.length()).append('\n');
                } else if (line.startsWith("id:")) {
                    id = line.substring("id:".length()).strip();
                } else if (line.isEmpty() && !data.isEmpty()) {
                    lastId = id;
                    return Optional.of(Event.from(http.parse(data.toString())));
                }
            }
            return Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private void disconnect() {
        BufferedReader reader = lines;
        lines = null;
        try {
            if (reader != null) {
                reader.close();
            }
        } catch (IOException ignored) {
            // The connection is already broken, which is all that closing it was for.
        }
    }
}
