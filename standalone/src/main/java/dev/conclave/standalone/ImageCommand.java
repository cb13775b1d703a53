package dev.conclave.standalone;

import dev.conclave.cli.process.CommandFailure;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.docker.ImageBuild;
import dev.conclave.standalone.server.Logging;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "image",
        description = "Work with sandbox images.",
        subcommands = ImageCommand.Build.class,
        footer = {"", "Example:", "  conclave image build"})
final class ImageCommand {
    @Command(
            name = "build",
            description = "Build the default sandbox image on the container engine.",
            footer = {"", "Example:", "  conclave image build --base debian:bookworm-slim"})
    static final class Build implements Callable<Integer> {
        @Option(names = "--base", paramLabel = "IMAGE", description = "The Debian or Ubuntu image to start from.")
        private @Nullable String base;

        @Option(
                names = "--tag",
                paramLabel = "NAME",
                description = "The name of the result. Default: " + ImageBuild.DEFAULT_TAG + ".")
        private String tag = ImageBuild.DEFAULT_TAG;

        @Option(
                names = "--build-arg",
                paramLabel = "NAME=VALUE",
                description = "A build argument, such as https_proxy.")
        private Map<String, String> arguments = new LinkedHashMap<>();

        @Option(
                names = "--network",
                paramLabel = "NAME",
                description = "The network of the build's steps, such as host.")
        private @Nullable String network;

        @Override
        public Integer call() throws IOException {
            Logging.QUIET.apply();
            try {
                String id = new ImageBuild(base, tag, arguments, network).run(System.getenv(), Streams.err()::println);
                Streams.out().println("Built " + tag + " (" + id + ").");
                return 0;
            } catch (SandboxException e) {
                throw new CommandFailure(CommandFailure.FAILED, String.valueOf(e.getMessage()));
            }
        }
    }
}
