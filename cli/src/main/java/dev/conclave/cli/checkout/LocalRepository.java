package dev.conclave.cli.checkout;

import dev.conclave.cli.process.CommandFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A checkout on this machine. */
public final class LocalRepository {
    private final LocalGit git;
    private final List<String> own;

    private LocalRepository(LocalGit git, List<String> own) {
        this.git = git;
        this.own = own;
    }

    /** The repository that the folder is in. */
    public static LocalRepository around(Path folder, Map<String, String> environment, OwnFiles own)
            throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new CommandFailure(
                    CommandFailure.INVALID, folder + " is not a folder. Name a git repository, such as '.'.");
        }
        LocalGit.Ending top =
                LocalGit.in(folder, environment).attempt("rev-parse", "--show-cdup", "--is-inside-work-tree");
        if (!top.succeeded() || !top.output().endsWith("true")) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    (folder.toRealPath() + " is not in a git checkout. Name one, or run 'git init' there.\n"
                                    + top.errors())
                            .strip());
        }
        Path root = folder.toRealPath()
                .resolve(top.output()
                        .lines()
                        .filter(line -> line.startsWith(".."))
                        .findFirst()
                        .orElse(""))
                .normalize();
        return new LocalRepository(LocalGit.in(root, environment), own.within(root));
    }

    public Path top() {
        return git.directory();
    }

    /** Writes a bundle of what the checkout holds now into the scratch folder. The repository is only read. */
    public Path bundle(Scratch scratch, Consumer<String> warnings) throws IOException {
        return new Bundler(git, own, scratch.folder(), warnings).write();
    }

    /**
     * Changes the files of the checkout, all or none, and neither its index nor a branch.
     *
     * @return false if the checkout has these changes already
     * @throws CommandFailure with git's reasons, if the checkout has changes that stand in the way
     */
    public boolean apply(Path patch) {
        String file = patch.toAbsolutePath().toString();
        for (String line : git.items("apply", "--numstat", "-z", file)) {
            String path = LocalGit.textOf(line.substring(line.indexOf('\t', line.indexOf('\t') + 1) + 1));
            if (own.stream().anyMatch(mine -> (path + "/").startsWith(mine + "/"))) {
                throw new CommandFailure(
                        CommandFailure.FAILED,
                        "Nothing was changed: the patch writes " + path
                                + ", which is Conclave's own configuration or state.");
            }
        }
        LocalGit.Ending applied = git.attempt("apply", "--whitespace=nowarn", "--no-ignore-whitespace", file);
        if (applied.succeeded()) {
            return true;
        }
        if (git.attempt("apply", "--whitespace=nowarn", "--no-ignore-whitespace", "--reverse", "--check", file)
                .succeeded()) {
            return false;
        }
        throw new CommandFailure(
                CommandFailure.FAILED,
                "Nothing was changed: the patch does not fit " + top()
                        + ", which differs from what the run started with.\n"
                        + applied.errors().indent(2)
                        + "To merge it, commit your work, and pipe 'conclave diff' into 'git apply --3way'.");
    }
}
