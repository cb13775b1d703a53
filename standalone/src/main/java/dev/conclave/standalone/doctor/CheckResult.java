package dev.conclave.standalone.doctor;

import java.util.Locale;

/**
 * What one check found.
 *
 * @param detail unless all is well, it ends with the fix
 */
public record CheckResult(String check, Status status, String detail) {
    /** A warning is about something that not every run needs. */
    public enum Status {
        OK,
        WARNING,
        FAILED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static CheckResult ok(String check, String detail) {
        return new CheckResult(check, Status.OK, detail);
    }

    static CheckResult warning(String check, String detail) {
        return new CheckResult(check, Status.WARNING, detail);
    }

    static CheckResult failed(String check, String detail) {
        return new CheckResult(check, Status.FAILED, detail);
    }
}
