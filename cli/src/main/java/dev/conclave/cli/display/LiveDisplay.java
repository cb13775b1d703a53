package dev.conclave.cli.display;

import dev.conclave.client.Event;
import dev.conclave.client.Run;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A run's progress as it happens. On a terminal, a line of totals stays under the others. Any thread may call it. */
public final class LiveDisplay implements AutoCloseable {
    private static final String SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
    private static final long FRAME_MILLIS = 100;
    private static final String ERASE_LINE = "\r\033[K";
    // With wrapping off, the totals take one row however narrow the terminal is, so one erasure removes them.
    private static final String WRAP_OFF = "\033[?7l";
    private static final String WRAP_ON = "\033[?7h";

    private final PrintWriter out;
    private final RunProgress progress;
    private final Style style;
    private final boolean terminal;
    private final long startNanos = System.nanoTime();
    private String onCtrlC = "cancels";
    private @Nullable String question;
    private boolean closed;

    private LiveDisplay(PrintWriter out, Run run, Style style, boolean terminal) {
        this.out = out;
        this.progress = new RunProgress(run, style);
        this.style = style;
        this.terminal = terminal;
    }

    public static LiveDisplay open(PrintWriter out, Run run, Style style, boolean terminal) {
        var display = new LiveDisplay(out, run, style, terminal);
        if (terminal) {
            Thread.ofPlatform().daemon().name("spinner").start(display::animate);
        }
        return display;
    }

    public synchronized void onEvent(Event event) {
        List<String> lines = progress.onEvent(event);
        if (!lines.isEmpty()) {
            draw(lines);
        }
    }

    /** Shows a line of the command's own. */
    public synchronized void warn(String text) {
        draw(List.of(style.caution(SafeText.line(text))));
    }

    /** Says in a word what Ctrl-C does. */
    public synchronized void setCtrlC(String verb) {
        onCtrlC = verb;
    }

    /** Shows a question in place of the totals, until that is set to null. */
    public synchronized void setQuestion(@Nullable String text) {
        question = text;
        draw(List.of());
    }

    /** Removes the totals. Nothing is shown after this. */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            out.print(terminal ? ERASE_LINE + "\n" : "\n");
            out.flush();
            notifyAll();
        }
    }

    private synchronized void animate() {
        try {
            while (!closed) {
                // A new frame would erase what is being typed.
                if (question == null) {
                    draw(List.of());
                }
                wait(FRAME_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void draw(List<String> lines) {
        if (closed) {
            return;
        }
        var text = new StringBuilder(terminal ? ERASE_LINE : "");
        lines.forEach(line -> text.append(line).append('\n'));
        if (question != null) {
            text.append(style.bold(SafeText.line(question))).append(' ');
        } else if (terminal) {
            long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
            int frame = Math.floorMod(millis / FRAME_MILLIS, SPINNER.length());
            text.append(WRAP_OFF)
                    .append(style.accent(SPINNER.substring(frame, frame + 1)))
                    .append(style.dim(" " + progress.summary() + " · " + millis / 1_000 + "s · Ctrl-C " + onCtrlC))
                    .append(WRAP_ON);
        }
        out.print(text);
        out.flush();
    }
}
