package dev.conclave.worker.terminal;

/** The size of a window, in characters. */
public record Size(int rows, int columns) {
    public static final Size USUAL = new Size(24, 80);
}
