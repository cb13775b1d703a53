package dev.conclave.sandbox.docker;

import com.github.dockerjava.api.async.ResultCallback;
import com.github.dockerjava.api.model.ResponseItem;
import dev.conclave.kit.text.Texts;
import dev.conclave.sandbox.backend.SandboxException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns the engine's account of a pull or a build into lines of progress, and into its failure. */
final class Transfer<T extends ResponseItem> extends ResultCallback.Adapter<T> {
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(10);
    private static final Pattern COLOURS = Pattern.compile("\\e\\[[0-9;]*[A-Za-z]");
    private static final Pattern CONTROLS = Pattern.compile("\\p{Cc}");
    private static final int LINES_QUOTED = 5;
    private static final long STEP_MB = 10;

    private final Consumer<String> progress;
    private final Map<String, Long> bytesByLayer = new HashMap<>();
    private final Deque<String> lastLines = new ArrayDeque<>();
    private final AtomicBoolean heard = new AtomicBoolean();
    private final CountDownLatch ended = new CountDownLatch(1);
    private long toldMb;
    private volatile @Nullable String failure;

    Transfer(Consumer<String> progress) {
        this.progress = progress;
    }

    @Override
    public void onNext(T item) {
        heard.set(true);
        ResponseItem.ErrorDetail error = item.getErrorDetail();
        ResponseItem.ProgressDetail detail = item.getProgressDetail();
        if (error != null) {
            failure = error.getMessage()
                    + lastLines.stream().map(line -> "\n" + line).collect(Collectors.joining());
        } else if (item.getStream() != null) {
            COLOURS.matcher(item.getStream()).replaceAll("").lines().forEach(this::tell);
        } else if ("Downloading".equals(item.getStatus()) && detail != null && detail.getCurrent() != null) {
            bytesByLayer.put(String.valueOf(item.getId()), detail.getCurrent());
            long mb = bytesByLayer.values().stream().mapToLong(Long::longValue).sum() / 1_000_000;
            if (mb >= toldMb + STEP_MB) {
                toldMb = mb;
                progress.accept(mb + " MB downloaded");
            }
        } else if (item.getStatus() != null && (detail == null || detail.getCurrent() == null)) {
            progress.accept(item.getId() == null ? item.getStatus() : item.getId() + ": " + item.getStatus());
        }
    }

    /** Returns once the engine has finished well. */
    void await() throws InterruptedException {
        while (!ended.await(LONGEST_SILENCE.toMinutes(), TimeUnit.MINUTES)) {
            if (!heard.getAndSet(false)) {
                throw new SandboxException("the engine was silent for " + LONGEST_SILENCE.toMinutes() + " minutes");
            }
        }
        String reason = failure;
        if (reason != null) {
            throw new SandboxException(reason);
        }
    }

    /** Not the inherited one, which logs each refusal of a registry with a stack trace. */
    @Override
    public void onError(Throwable cause) {
        failure = Engine.reason(cause);
        onComplete();
    }

    @Override
    public void onComplete() {
        ended.countDown();
        super.onComplete();
    }

    private void tell(String text) {
        String line = Texts.shorten(CONTROLS.matcher(text).replaceAll(" ").strip(), 300);
        if (!line.isEmpty()) {
            lastLines.add(line);
            if (lastLines.size() > LINES_QUOTED) {
                lastLines.remove();
            }
            progress.accept(line);
        }
    }
}
