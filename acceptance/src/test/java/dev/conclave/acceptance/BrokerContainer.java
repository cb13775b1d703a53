package dev.conclave.acceptance;

import org.testcontainers.containers.Network;
import org.testcontainers.kafka.KafkaContainer;
import org.testcontainers.utility.DockerImageName;

/** Testcontainers' Kafka, fitted to the private engine, which has no default network and keeps its ports to itself. */
final class BrokerContainer extends KafkaContainer {
    private final Network network = Network.newNetwork();
    private EngineRelay relay;

    BrokerContainer() {
        super(DockerImageName.parse(TestImages.byVariable().get("KAFKA_IMAGE"))
                .asCompatibleSubstituteFor("apache/kafka"));
        setNetwork(network);
    }

    /** The broker advertises this too. */
    @Override
    public synchronized String getBootstrapServers() {
        if (relay == null) {
            relay = new EngineRelay(super.getBootstrapServers());
        }
        return relay.address();
    }

    @Override
    public synchronized void close() {
        if (relay != null) {
            relay.close();
        }
        stop();
        network.close();
    }
}
