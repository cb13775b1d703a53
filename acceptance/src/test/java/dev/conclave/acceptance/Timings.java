package dev.conclave.acceptance;

import java.util.ArrayList;
import java.util.List;

/** Measurements of one thing. */
final class Timings {
    /** Something to be timed. */
    interface Work {
        void run() throws Exception;
    }

    private final List<Double> values = new ArrayList<>();

    static double millisOf(Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }

    void time(Work work) throws Exception {
        add(millisOf(work));
    }

    void add(double value) {
        values.add(value);
    }

    int count() {
        return values.size();
    }

    double median() {
        return percentile(50);
    }

    /** By the nearest rank. */
    double percentile(int percent) {
        return values.stream().sorted().toList().get(Math.ceilDiv(values.size() * percent, 100) - 1);
    }
}
