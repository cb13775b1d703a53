package dev.conclave.cli;

/** The entry point of the commands that only talk to a server. It needs none of the services' jars. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        HeadStart.begin();
        System.exit(Cli.commandLineFor(arguments[0], Surroundings.ofProcess()).execute(arguments));
    }
}
