package dev.conclave.bridge.frames;

import dev.conclave.protocol.Frame;
import dev.conclave.protocol.FrameField;

/** The frames that the bridge sends. */
public final class BridgeFrames {
    private BridgeFrames() {}

    public static byte[] assignment(String json) {
        return new Frame(Frame.ASSIGNMENT).put(FrameField.JSON, json).encode();
    }

    /** Kafka has every message up to that number. */
    public static byte[] acknowledged(long number) {
        return new Frame(Frame.ACKNOWLEDGED).put(FrameField.NUMBER, number).encode();
    }

    /** Kafka has the verdict. */
    public static byte[] done() {
        return new Frame(Frame.DONE).encode();
    }

    /** Asks the worker to open a connection for a command or a terminal. */
    public static byte[] call(String id) {
        return new Frame(Frame.CALL).put(FrameField.ID, id).encode();
    }

    /** A message for the agent. They are numbered from 1, so that one which is sent again is known. */
    public static byte[] told(int number, String text) {
        return new Frame(Frame.TOLD)
                .put(FrameField.NUMBER, number)
                .put(FrameField.CONTENT, text)
                .encode();
    }

    public static byte[] refused(String reason) {
        return new Frame(Frame.REFUSED).put(FrameField.REASON, reason).encode();
    }

    /** Announces a blob, whose bytes follow. */
    public static byte[] file(long bytes) {
        return new Frame(Frame.FILE).put(FrameField.BYTES, bytes).encode();
    }
}
