package dev.conclave.standalone.doctor;

import java.util.Locale;

/**
 * What one check found.
 *
 * @param detail unless all is well, it ends with the fix
 */
public record Finding(String check, Status status, String detail) {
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

    static Finding ok(String check, String detail) {
        return new Finding(check, Status.OK, detail);
    }

    static Finding warning(String check, String detail) {
        return new Finding(check, Status.WARNING, detail);
    }

    static Finding failed(String check, String detail) {
        return new Finding(check, Status.FAILED, detail);
    }
}
