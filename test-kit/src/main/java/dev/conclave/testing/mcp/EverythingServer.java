package dev.conclave.testing.mcp;

import dev.conclave.testing.TestTools;
import java.io.IOException;

/** The protocol's own {@code server-everything}, on loopback and behind a token, which its tool {@code get-env} shows. */
public final class EverythingServer implements AutoCloseable {
    public static final String TOKEN = "mcp-test-token-0123456789";

    /** By itself it would listen on every address, and take anyone. */
    private static final String LAUNCHER = """
            const { Server } = require('http');
            const { listen, emit } = Server.prototype;
            Server.prototype.listen = function () {
              return listen.call(this, 0, '127.0.0.1', () => console.log('port ' + this.address().port));
            };
            Server.prototype.emit = function (event, request, reply, ...more) {
              if (event !== 'request' || request.headers.authorization === 'Bearer ' + process.env.TOKEN) {
                return emit.call(this, event, request, reply, ...more);
              }
              reply.writeHead(401, { 'WWW-Authenticate': 'Bearer' }).end();
            };
            const print = console.log;
            console.log = (line) => String(line).startsWith('port ') && print(line);
            process.stdin.on('end', () => process.exit()).resume();
            import(process.argv[1]);""";

    private final Process process;
    private final String url;

    public EverythingServer() throws IOException {
        var builder = new ProcessBuilder(
                        "node",
                        "-e",
                        LAUNCHER,
                        TestTools.nodeModules()
                                .resolve("@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js")
                                .toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().keySet().removeIf(name -> !name.equals("PATH"));
        builder.environment().put("TOKEN", TOKEN);
        process = builder.start();
        String line = process.inputReader().readLine();
        if (line == null) {
            throw new IOException("server-everything did not start");
        }
        url = "http://127.0.0.1:" + line.substring("port ".length()) + "/mcp";
    }

    public String url() {
        return url;
    }

    /** An entry for {@code mcp_servers}. */
    public String configuration() {
        return "{url: \"%s\", headers: {Authorization: \"Bearer %s\"}}".formatted(url, TOKEN);
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
