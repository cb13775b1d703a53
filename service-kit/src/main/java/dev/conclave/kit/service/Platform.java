package dev.conclave.kit.service;

import dev.conclave.kit.blobs.BlobSettings;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.Home;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.config.Limits;
import dev.conclave.kit.sandboxes.SocketFolder;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * What a service runs on, whether that is embedded or outside.
 *
 * @param node the name of this node
 * @param environment the variables of the server's process
 * @param server where the REST API listens; port 0 is any free one
 * @param serviceToken what one service shows another over HTTP
 * @param database read only by a service that has a schema, so that no other needs the password
 * @param embeddedPorts the loopback ports of the embedded broker, Postgres and the monitoring listener
 * @param blobFolder where blobs are kept, or wait on their way to a bucket
 */
public record Platform(
        Configuration configuration,
        Home home,
        String node,
        Map<String, String> environment,
        InetSocketAddress server,
        String serviceToken,
        KafkaSettings kafka,
        Supplier<DatabaseSettings> database,
        Set<Integer> embeddedPorts,
        Path blobFolder,
        SocketFolder sockets,
        Limits limits,
        Clock clock) {
    /** The bucket that the configuration names, or else the folder. */
    public BlobStore openBlobs() {
        return BlobSettings.read(configuration)
                .s3()
                .map(bucket -> new BlobStore(bucket, blobFolder))
                .orElseGet(() -> new BlobStore(blobFolder));
    }

    @Override
    public String toString() {
        return "Platform of node " + node;
    }
}
