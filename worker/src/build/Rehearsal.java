import java.util.concurrent.locks.LockSupport;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes a worker through one attempt, playing the bridge, so that the JVM can record which classes to put in the AOT
 * cache. The arguments are an empty folder and the worker's command.
 */
final class Rehearsal {
    private static final String ASSIGNMENT = """
            {"run": "rehearsal", "agent": "a",
             "limits": {"line_bytes": 65536, "output_bytes": 65536, "artifact_bytes": 65536, "artifacts": 8,
                        "text_bytes": 65536, "messages": 100, "message_bytes": 65536},
             "assignment": {"driver": "command", "output": "claude-code", "max_turns": 1, "context": {"a": [1, true]},
               "env": {"A": "b"}, "files": {"notes.txt": "b"}, "task": "%s",
               "command": ["sh", "-c", "cat; echo a >&2; cp notes.txt $CONCLAVE_OUT"]}}""".formatted("""
            {"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{}}]}}
            {"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"a"}]}}
            {"type":"result","usage":{"a":1},"result":"[1]"}
            """.replace("\"", "\\\"").replace("\n", "\\n"));

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path folder = Path.of(arguments[0]);
        try (var bridge = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            bridge.bind(UnixDomainSocketAddress.of(folder.resolve("bridge.sock")));
            var worker = new ProcessBuilder(List.of(arguments).subList(1, arguments.length)).inheritIO();
            worker.environment().keySet().retainAll(List.of("PATH"));
            worker.environment().put("CONCLAVE_SANDBOX_TOKEN", "rehearsal");
            worker.environment().put("CONCLAVE_SOCKETS", folder.toString());
            for (String name : List.of("CONCLAVE_WORKSPACE", "CONCLAVE_STATE", "HOME")) {
                worker.environment().put(name, Files.createDirectory(folder.resolve(name)).toString());
            }
            Process process = worker.start();
            Thread.ofPlatform().daemon().start(() -> serve(bridge, process));
            System.exit(process.waitFor());
        }
    }

    private static void serve(ServerSocketChannel bridge, Process worker) {
        try (SocketChannel channel = bridge.accept()) {
            var in = new DataInputStream(Channels.newInputStream(channel));
            var out = new DataOutputStream(Channels.newOutputStream(channel));
            while (in.readByte() != '\n') {
                // The greeting is not checked.
            }
            // Long enough for the dry run of a worker that waits.
            LockSupport.parkNanos(500_000_000);
            write(out, 'A', "json", ASSIGNMENT);
            while (true) {
                int type = in.readByte();
                Map<String, String> fields = read(in);
                if (type == 'M') {
                    write(out, 'K', "number", fields.get("number"));
                } else if (type == 'F') {
                    in.skipNBytes(Long.parseLong(fields.get("bytes")));
                } else if (fields.get("status").equals("succeeded")) {
                    out.write(new byte[] {'D', 0});
                    return;
                } else {
                    throw new IOException(fields.toString());
                }
            }
        } catch (IOException e) {
            System.err.println("The worker failed its rehearsal: " + e);
            worker.destroyForcibly();
        }
    }

    private static Map<String, String> read(DataInputStream in) throws IOException {
        var fields = new HashMap<String, String>();
        for (int left = in.readByte(); left > 0; left--) {
            fields.put(in.readUTF(), new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8));
        }
        return fields;
    }

    private static void write(DataOutputStream out, char type, String name, String value) throws IOException {
        out.write(new byte[] {(byte) type, 1});
        out.writeUTF(name);
        out.writeInt(value.length());
        out.writeBytes(value);
    }
}
