package dev.conclave.worker.terminal;

/** Reads a terminal's output, and moves a screen as far as its text depends on it. Colours and the like are dropped. */
final class Escapes {
    private static final char ESCAPE = '\033';
    private static final char BELL = '\007';
    private static final int LONGEST_SEQUENCE = 64;

    /** A terminal would wait for ever for the end of a title, and so could a program hide from the transcript. */
    private static final int LONGEST_STRING = 4096;

    private enum State {
        TEXT,
        ESCAPE,
        CHARACTER_SET,
        SEQUENCE,
        STRING
    }

    private final Screen screen;
    private final StringBuilder pending = new StringBuilder();
    private State state = State.TEXT;

    Escapes(Screen screen) {
        this.screen = screen;
    }

    void accept(char c) {
        if (c == ESCAPE) {
            state = State.ESCAPE;
            pending.setLength(0);
            return;
        }
        state = switch (state) {
            case TEXT -> onText(c);
            case ESCAPE -> onEscape(c);
            case CHARACTER_SET -> State.TEXT;
            case SEQUENCE -> onSequence(c);
            case STRING -> c == BELL || pending.append(c).length() > LONGEST_STRING ? State.TEXT : State.STRING;
        };
    }

    private State onText(char c) {
        switch (c) {
            case '\n', '\013', '\f' -> screen.lineFeed();
            case '\r' -> screen.moveTo(screen.row(), 0);
            case '\b' -> screen.moveTo(screen.row(), screen.column() - 1);
            case '\t' -> screen.moveTo(screen.row(), (screen.column() / 8 + 1) * 8);
            default -> {
                if (!Character.isISOControl(c)) {
                    screen.put(c);
                }
            }
        }
        return State.TEXT;
    }

    private State onEscape(char c) {
        switch (c) {
            case 'D' -> screen.lineFeed();
            case 'M' -> screen.reverseLineFeed();
            case '7' -> screen.saveCursor();
            case '8' -> screen.restoreCursor();
            case 'c' -> screen.clear();
            default -> {}
        }
        return switch (c) {
            case '[' -> State.SEQUENCE;
            case ']', 'P', 'X', '^', '_' -> State.STRING;
            case '(', ')', '*', '+', '#', '%' -> State.CHARACTER_SET;
            default -> State.TEXT;
        };
    }

    private State onSequence(char c) {
        if (c < '@') {
            return pending.append(c).length() > LONGEST_SEQUENCE ? State.TEXT : State.SEQUENCE;
        }
        String parameters = pending.toString();
        if (parameters.equals("?1049")) {
            screen.clear();
        } else if (parameters.matches("\\d{0,4}(;\\d{0,4})?")) {
            String[] numbers = (parameters + ";").split(";", -1);
            perform(c, Integer.parseInt("0" + numbers[0]), Integer.parseInt("0" + numbers[1]));
        }
        return State.TEXT;
    }

    private void perform(char command, int first, int second) {
        int count = Math.max(first, 1);
        int row = screen.row();
        int column = screen.column();
        switch (command) {
            case 'A' -> screen.moveTo(row - count, column);
            case 'B' -> screen.moveTo(row + count, column);
            case 'C' -> screen.moveTo(row, column + count);
            case 'D' -> screen.moveTo(row, column - count);
            case 'E' -> screen.moveTo(row + count, 0);
            case 'F' -> screen.moveTo(row - count, 0);
            case 'G' -> screen.moveTo(row, count - 1);
            case 'd' -> screen.moveTo(count - 1, column);
            case 'H', 'f' -> screen.moveTo(count - 1, second - 1);
            case 'J' -> screen.eraseRows(first == 0 ? row : 0);
            case 'K' -> screen.erase(first == 0 ? column : 0, first == 1 ? column + 1 : Integer.MAX_VALUE);
            case 'X' -> screen.erase(column, column + count);
            case 'P' -> screen.shift(-count);
            case '@' -> screen.shift(count);
            case 'L' -> screen.scroll(row, -count);
            case 'M' -> screen.scroll(row, count);
            case 'S' -> screen.scroll(0, count);
            case 'T' -> screen.scroll(0, -count);
            case 'r' -> screen.limitScrolling(count - 1, second == 0 ? Integer.MAX_VALUE : second - 1);
            default -> {}
        }
    }
}
