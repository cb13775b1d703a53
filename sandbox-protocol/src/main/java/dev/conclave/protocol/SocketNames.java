package dev.conclave.protocol;

/** The two sockets in the folder that every sandbox has mounted. */
public final class SocketNames {
    public static final String BRIDGE = "bridge.sock";
    public static final String GATEWAY = "gateway.sock";

    private SocketNames() {}
}
