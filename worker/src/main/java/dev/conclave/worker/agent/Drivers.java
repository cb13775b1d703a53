package dev.conclave.worker.agent;

import dev.conclave.protocol.drivers.DriverCatalog;
import dev.conclave.protocol.drivers.DriverDescriptor;
import java.util.Optional;

/** Loads the class that {@link DriverCatalog} names for a driver, and no other, so that a new one slows no start. */
public final class Drivers {
    private Drivers() {}

    public static DriverDescriptor descriptorOf(String name) {
        Optional<DriverDescriptor> found = DriverCatalog.find(name);
        if (found.isEmpty()) {
            throw new SetupException("This worker has no driver named '" + name + "'. It has "
                    + String.join(", ", DriverCatalog.names()) + ".");
        }
        return found.get();
    }

    public static Driver named(String name) {
        try {
            return Class.forName("dev.conclave.worker." + descriptorOf(name).workerClass())
                    .asSubclass(Driver.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The driver " + name + " needs a public class with a public, empty constructor", e);
        }
    }
}
