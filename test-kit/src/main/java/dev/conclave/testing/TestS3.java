package dev.conclave.testing;

import static org.awaitility.Awaitility.await;

import dev.conclave.kit.tokens.Tokens;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.util.FileSystemUtils;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A real SeaweedFS with one bucket and made-up keys. It listens on loopback only, and reports to nobody. */
public final class TestS3 implements AutoCloseable {
    public static final String BUCKET = "conclave";
    public static final String ACCESS_KEY = "made-up-access-key";

    private static final String HOST = "127.0.0.1";
    private static final List<String> SERVERS = List.of("s3", "master", "volume", "filer");

    /** Kills the server when standard input closes, so that it cannot outlive this process. */
    private static final String SUPERVISOR = "\"$@\" </dev/null & read -r _; kill -KILL $!; wait";

    private final String secretKey = Tokens.random();
    private final Path folder;
    private final URI endpoint;
    private final Process supervisor;
    private final S3Client client;

    private TestS3(Path weed) throws IOException {
        folder = Files.createTempDirectory("conclave-s3-");
        List<Integer> ports = freePorts(2 * SERVERS.size());
        endpoint = URI.create("http://" + HOST + ":" + ports.getFirst());
        supervisor = launch(weed, ports);
        client = S3Client.builder()
                .endpointOverride(endpoint)
                .forcePathStyle(true)
                .region(Region.US_EAST_1)
                .defaultsMode(DefaultsMode.STANDARD)
                // SeaweedFS now and then refuses a body that comes in chunks with a trailing checksum.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false))
                .credentialsProvider(
                        StaticCredentialsProvider.create(AwsBasicCredentials.create(ACCESS_KEY, secretKey)))
                .overrideConfiguration(
                        all -> all.defaultProfileFile(ProfileFile.aggregator().build()))
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .proxyConfiguration(proxy -> proxy.useEnvironmentVariablesValues(false)))
                .build();
    }

    /** Returns once the bucket takes objects. */
    public static TestS3 start() throws IOException {
        var s3 = new TestS3(TestTools.weed());
        try {
            s3.untilItWorks(() -> s3.client.createBucket(request -> request.bucket(BUCKET)));
            s3.untilItWorks(() -> s3.put("ready"));
            s3.delete("ready");
            return s3;
        } catch (RuntimeException e) {
            String log = Files.readString(s3.folder.resolve("log"));
            s3.close();
            throw new IOException("SeaweedFS did not start:\n" + log, e);
        }
    }

    public URI endpoint() {
        return endpoint;
    }

    public String secretKey() {
        return secretKey;
    }

    /** The line of a configuration file that puts the blobs here. */
    public String configuration() {
        return "blobs: {s3: {endpoint: '%s', bucket: %s, access_key: %s, secret_key: '%s'}}\n"
                .formatted(endpoint, BUCKET, ACCESS_KEY, secretKey);
    }

    /** The usual variables, for a configuration that names no keys. */
    public Map<String, String> variables() {
        return Map.of("AWS_ACCESS_KEY_ID", ACCESS_KEY, "AWS_SECRET_ACCESS_KEY", secretKey);
    }

    /** The key of every object in the bucket. */
    public List<String> keys() {
        return client.listObjectsV2Paginator(request -> request.bucket(BUCKET)).contents().stream()
                .map(S3Object::key)
                .toList();
    }

    /** Writes a small object. */
    public void put(String key) {
        client.putObject(request -> request.bucket(BUCKET).key(key), RequestBody.fromString(key));
    }

    public void delete(String key) {
        client.deleteObject(request -> request.bucket(BUCKET).key(key));
    }

    @Override
    public void close() throws IOException {
        client.close();
        supervisor.getOutputStream().close();
        supervisor.onExit().join();
        FileSystemUtils.deleteRecursively(folder);
    }

    private Process launch(Path weed, List<Integer> ports) throws IOException {
        Path identities = Files.writeString(folder.resolve("s3.json"), """
                {"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
                                 "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
                """.formatted(ACCESS_KEY, secretKey));
        var command = new ArrayList<>(List.of("sh", "-c", SUPERVISOR, "supervisor", weed.toString(), "server"));
        command.addAll(List.of(
                "-dir=" + folder,
                "-ip=" + HOST,
                "-ip.bind=" + HOST,
                "-master.telemetry=false",
                "-master.peers=none",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=32",
                "-volume.minFreeSpace=0",
                "-filer.localSocket=" + folder.resolve("filer.sock"),
                "-s3",
                "-s3.config=" + identities,
                "-s3.localSocket=" + folder.resolve("s3.sock"),
                "-s3.port.iceberg=0"));
        for (int i = 0; i < SERVERS.size(); i++) {
            command.add("-%s.port=%d".formatted(SERVERS.get(i), ports.get(2 * i)));
            command.add("-%s.port.grpc=%d".formatted(SERVERS.get(i), ports.get(2 * i + 1)));
        }
        var builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile());
        builder.environment().clear();
        builder.environment().put("HOME", folder.toString());
        return builder.start();
    }

    private void untilItWorks(Runnable request) {
        await().atMost(Duration.ofMinutes(1)).ignoreExceptions().untilAsserted(request::run);
    }

    private static List<Integer> freePorts(int count) throws IOException {
        if (count == 0) {
            return new ArrayList<>();
        }
        try (var held = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST))) {
            var ports = new ArrayList<>(freePorts(count - 1));
            ports.add(held.getLocalPort());
            return ports;
        }
    }
}
