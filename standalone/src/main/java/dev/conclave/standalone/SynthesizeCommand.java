package dev.conclave.standalone;

import dev.conclave.cli.process.CommandFailure;
import dev.conclave.kit.document.TextDecoder;
import dev.conclave.synthesis.OfflineVote;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "synthesize",
        description = "Vote on answers that you already have, with no server. Prints one result for each line.",
        footer = {"", "Example:", "  conclave synthesize answers.jsonl"})
final class SynthesizeCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "FILE",
            description =
                    "On each line: {\"task\", \"answers\": [{\"agent\", \"answer\", \"confidence\"?}]}. - is standard input.")
    private String file = "-";

    @Option(
            names = "--learn",
            description = "Learn how far to trust each agent from the file's own answers, and vote with those weights.")
    private boolean learn;

    @Override
    public Integer call() {
        String source = file.equals("-") ? "standard input" : file;
        byte[] bytes = read(source);
        return Inputs.checked(() -> {
            String text = TextDecoder.decode(bytes, source);
            if (learn) {
                OfflineVote.runWeighted(text, text, source, Streams.out()::println);
            } else {
                OfflineVote.run(text, source, Streams.out()::println);
            }
            return 0;
        });
    }

    private byte[] read(String source) {
        try {
            return file.equals("-") ? System.in.readAllBytes() : Files.readAllBytes(Path.of(file));
        } catch (NoSuchFileException e) {
            throw new CommandFailure(CommandFailure.INVALID, source + ": there is no such file");
        } catch (IOException e) {
            throw new CommandFailure(CommandFailure.INVALID, source + ": cannot be read (" + e.getMessage() + ")");
        }
    }
}
