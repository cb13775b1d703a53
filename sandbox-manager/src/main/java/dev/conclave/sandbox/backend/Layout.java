package dev.conclave.sandbox.backend;

import dev.conclave.protocol.WorkerVariables;
import java.util.Map;

/** Where things are in a sandbox that has a file system of its own. */
public final class Layout {
    /** No profile may mount anything in here. */
    public static final String RESERVED = "/conclave";

    public static final String RUNTIME = RESERVED + "/runtime";
    public static final String SOCKETS = RESERVED + "/sockets";
    public static final String STATE = RESERVED + "/state";
    public static final String CLIS = RESERVED + "/clis";
    public static final String WORKSPACE = "/workspace";
    public static final String HOME = "/home/agent";
    public static final String TMP = "/tmp";
    public static final String HOST_NAME = "sandbox";

    /** The locale where nothing else names one. Without it, Java mangles arguments and file names beyond ASCII. */
    public static final String LANG = "C.UTF-8";

    /** The variables that tell the worker of these folders. */
    public static final Map<String, String> VARIABLES = variables(SOCKETS, WORKSPACE, STATE, HOME, TMP);

    private Layout() {}

    /** The variables that tell the worker of its folders. */
    public static Map<String, String> variables(
            String sockets, String workspace, String state, String home, String tmp) {
        return Map.of(
                WorkerVariables.SOCKETS,
                sockets,
                WorkerVariables.WORKSPACE,
                workspace,
                WorkerVariables.STATE,
                state,
                "HOME",
                home,
                "TMPDIR",
                tmp);
    }
}
