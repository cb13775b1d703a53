package dev.conclave.worker.shell;

import dev.conclave.protocol.drivers.DriverCatalog;
import dev.conclave.protocol.drivers.DriverDescriptor;
import dev.conclave.worker.agent.Drivers;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.process.ProgramDriver;
import java.io.IOException;

/** Lets each driver set its agent's program up for a person. */
final class InteractiveAgentSetup {
    private InteractiveAgentSetup() {}

    static Session prepare(Session session) throws IOException {
        Session prepared = session;
        for (DriverDescriptor descriptor : DriverCatalog.ALL) {
            if (descriptor.program() != null && Drivers.named(descriptor.name()) instanceof ProgramDriver driver) {
                prepared = driver.setUpForPerson(prepared);
            }
        }
        return prepared;
    }
}
