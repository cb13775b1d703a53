package dev.conclave.cli;

import dev.conclave.cli.process.ProcessEnvironment;

/** The entry point of the commands that only talk to a server. It needs none of the services' jars. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        ClientPreloader.begin();
        System.exit(Cli.execute(ProcessEnvironment.ofProcess(), arguments));
    }
}
