package dev.conclave.gateway.git.wire;

import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.http.Exchange;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/**
 * A request of git or git-lfs.
 *
 * @param rest the path and query after the repository
 */
record GitRequest(RepositoryName repository, Kind kind, String rest) {
    /** Each with its method and the form of its path. */
    enum Kind {
        LIST_FOR_FETCH("GET /info/refs\\?service=git-upload-pack"),
        LIST_FOR_PUSH("GET /info/refs\\?service=git-receive-pack"),
        FETCH("POST /git-upload-pack"),
        PUSH("POST /git-receive-pack"),
        LFS_BATCH("POST /info/lfs/objects/batch"),
        LFS_FILE("GET /info/lfs/objects/[0-9a-f]{64}\\?size=[0-9]{1,15}");

        private final String form;

        Kind(String form) {
            this.form = form;
        }
    }

    private static final Pattern TARGET =
            Pattern.compile("/([^?]+?)(?:\\.git)?(/info/(?:refs\\?.*|lfs/objects/[^/]+)|/git-[a-z]+-pack)");

    static Optional<GitRequest> parse(String method, String target) {
        Matcher form = TARGET.matcher(target);
        if (!form.matches()) {
            return Optional.empty();
        }
        return RepositoryName.parse(form.group(1))
                .flatMap(repository -> Arrays.stream(Kind.values())
                        .filter(kind -> (method + " " + form.group(2)).matches(kind.form))
                        .findFirst()
                        .map(kind -> new GitRequest(repository, kind, form.group(2))));
    }

    /** The word for it in an event. */
    String operation() {
        return switch (kind) {
            case LIST_FOR_FETCH, LIST_FOR_PUSH -> "list";
            case FETCH -> "fetch";
            case PUSH -> "push";
            case LFS_BATCH, LFS_FILE -> "lfs_download";
        };
    }

    static InputStream bodyOf(Exchange exchange) throws IOException {
        return exchange.header("Content-Encoding").endsWith("gzip")
                ? new GZIPInputStream(exchange.body())
                : exchange.body();
    }
}
