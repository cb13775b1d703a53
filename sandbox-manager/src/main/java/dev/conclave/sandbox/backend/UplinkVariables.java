package dev.conclave.sandbox.backend;

import dev.conclave.kit.tls.Certificates;
import dev.conclave.kit.tls.TlsSettings;
import dev.conclave.protocol.WorkerVariables;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;

/** What tells a worker on another machine how to reach the bridge and the gateway. */
public final class UplinkVariables {
    private UplinkVariables() {}

    public static Map<String, String> of(TlsSettings tls, InetAddress address) {
        var variables = new HashMap<>(Map.of(
                WorkerVariables.TLS_HOST,
                tls.host().value(),
                WorkerVariables.TLS_ADDRESS,
                address.getHostAddress(),
                WorkerVariables.TLS_BRIDGE_PORT,
                String.valueOf(tls.bridgePort()),
                WorkerVariables.TLS_GATEWAY_PORT,
                String.valueOf(tls.gatewayPort())));
        try {
            Certificates.trustedFor(tls).ifPresent(pem -> variables.put(WorkerVariables.TLS_AUTHORITIES, pem));
        } catch (IOException e) {
            throw new SandboxException(String.valueOf(e.getMessage()), e);
        }
        return variables;
    }
}
