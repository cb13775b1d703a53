package dev.conclave.cli.display;

import dev.conclave.client.Event;
import dev.conclave.client.Run;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The events of a run in full, with the time and the agent on every line, so that it can be searched. */
public final class EventTranscript {
    private final Speakers speakers;
    private final DateTimeFormatter clock;
    private final Style style;

    public EventTranscript(Run run, ZoneId zone, Style style) {
        this.speakers = Speakers.of(run);
        this.clock = DateTimeFormatter.ofPattern("HH:mm:ss.SSS", Locale.ROOT).withZone(zone);
        this.style = style;
    }

    public List<String> lines(Event event) {
        Narration narration = Narration.of(event);
        String margin = style.dim(clock.format(event.time())) + " " + speakers.label(event.agent(), style) + " ";
        var lines = new ArrayList<String>();
        for (String line : SafeText.block(narration.text()).stripTrailing().split("\n", -1)) {
            // Only a first line has the platform's mark: the rest of a failure may be the agent's own words.
            Narration.Kind kind = lines.isEmpty() || narration.kind() == Narration.Kind.SPEECH
                    ? narration.kind()
                    : Narration.Kind.DETAIL;
            lines.add(margin + kind.paint(line, style));
        }
        return lines;
    }
}
