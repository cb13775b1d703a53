package dev.conclave.worker.process;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.drivers.AgentProgram;
import dev.conclave.protocol.drivers.DriverDescriptor;
import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.Drivers;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import java.io.IOException;

/** A driver that starts one program and reads what it prints. */
public interface ProgramDriver extends Driver {
    /** How the program is started. Files that it needs go into the session's scratch folder. */
    ProgramLaunch launch(Session session) throws IOException, InterruptedException;

    /**
     * Reads one run of the program.
     *
     * @param maxTurns for a dialect that has to count turns itself
     */
    Dialect dialect(Session session, int maxTurns) throws IOException;

    /** The dialect where this driver has launched the program itself, and so can also hand it messages. */
    default Dialect dialectOf(Session session, ProgramLaunch launch) throws IOException {
        return dialect(session, session.assignment().maxTurns());
    }

    /** Sets the program up for a person in a shell: pointed at the gateway, and past its first-run questions. */
    default Session setUpForPerson(Session session) throws IOException {
        return session;
    }

    @Override
    default Outcome run(Session session) throws IOException, InterruptedException {
        session.assignment().requireKnownOptions();
        ProgramLaunch launch = launch(session);
        DriverDescriptor driver = Drivers.descriptorOf(session.assignment().driver());
        if (driver.program() != null && launch.findProgram(session.directory()).isEmpty()) {
            AgentProgram program = requireNonNull(driver.program());
            throw new SetupException(driver.title() + " is not in the sandbox: there is no '" + program.command()
                    + "' on its PATH. Install it with 'npm install -g " + program.npmPackage()
                    + "', on the server or in the sandbox's image.");
        }
        return AgentProcess.run(session, launch, dialectOf(session, launch));
    }
}
