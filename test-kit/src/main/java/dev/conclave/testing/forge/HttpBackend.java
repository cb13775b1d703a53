package dev.conclave.testing.forge;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Runs {@code git http-backend} as a web server would. */
final class HttpBackend {
    private HttpBackend() {}

    static Response answer(ForgeRequest request, Path root) throws IOException {
        String output = new String(
                HostedRepository.run(
                        root,
                        Map.of(
                                "GIT_PROJECT_ROOT", root.toString(),
                                "GIT_HTTP_EXPORT_ALL", "1",
                                "REMOTE_USER", "tester",
                                "REQUEST_METHOD", request.method(),
                                "PATH_INFO", request.path(),
                                "QUERY_STRING", request.query(),
                                "CONTENT_TYPE", request.header("content-type"),
                                "HTTP_CONTENT_ENCODING", request.header("content-encoding"),
                                "GIT_PROTOCOL", request.header("git-protocol")),
                        request.bytes(),
                        List.of("http-backend")),
                ISO_8859_1);
        String[] parts = output.split("\r\n\r\n", 2);
        Map<String, String> headers = parts[0].lines()
                .map(line -> line.split(": ", 2))
                .collect(Collectors.toMap(header -> header[0], header -> header[1]));
        int status = Integer.parseInt(headers.getOrDefault("Status", "200").substring(0, 3));
        return new Response(status, parts[1].getBytes(ISO_8859_1))
                .with("Content-Type", headers.getOrDefault("Content-Type", "text/plain"));
    }
}
