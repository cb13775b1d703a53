package dev.conclave.worker.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpoolTest {
    /** The frames are of sizes on both sides of the spool's buffer, so they pass between it and the file. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void shouldSendWhatIsUnacknowledgedInOrderAcrossReconnections(long seed, @TempDir Path folder) throws Exception {
        var random = new Random(seed);
        var appended = new ByteArrayOutputStream();
        var frameEnds = new ArrayList<Integer>();
        int acknowledged = 0;
        int sentTo = 0;

        try (var spool = new Spool(folder)) {
            spool.onConnected();
            for (int step = 0; step < 400; step++) {
                int choice = random.nextInt(10);
                if (choice < 3 || (choice < 7 && sentTo == appended.size())) {
                    byte[] frame = new byte[1 + random.nextInt(random.nextInt(10) == 0 ? 100_000 : 10_000)];
                    random.nextBytes(frame);
                    spool.append(frame);
                    appended.write(frame);
                    frameEnds.add(appended.size());
                } else if (choice < 7) {
                    byte[] buffer = new byte[1 + random.nextInt(40_000)];
                    int length = spool.next(buffer);
                    assertThat(length).isPositive();
                    assertThat(Arrays.mismatch(buffer, 0, length, appended.toByteArray(), sentTo, sentTo + length))
                            .as("the first wrong byte at step %d", step)
                            .isEqualTo(-1);
                    sentTo += length;
                } else if (choice < 9) {
                    while (acknowledged < frameEnds.size() && frameEnds.get(acknowledged) <= sentTo) {
                        acknowledged++;
                    }
                    spool.acknowledge(acknowledged);
                } else {
                    spool.onDisconnected();
                    spool.onConnected();
                    sentTo = acknowledged == 0 ? 0 : frameEnds.get(acknowledged - 1);
                }
            }
        }
    }
}
