package dev.conclave.kit.blobs;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.retry.RetryMode;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** The few requests that are made of S3. Whatever is not a clear answer is a {@link BlobStoreUnavailableException}. */
final class S3Bucket {
    private static final Duration CONNECTING = Duration.ofSeconds(3);
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final long SLOWEST_BYTES_PER_SECOND = 256 * 1024;

    record Entry(long bytes, Instant stored) {}

    private final S3Settings settings;

    /** It has no threads or connections of its own, so nothing needs closing. */
    private final Supplier<S3Client> client;

    S3Bucket(S3Settings settings) {
        this.settings = settings;
        client = SingletonSupplier.of(() -> connect(settings))::obtain;
    }

    void put(String key, RequestBody content) {
        Duration patience = PATIENCE.plusSeconds(content.optionalContentLength().orElse(0L) / SLOWEST_BYTES_PER_SECOND);
        var _ = call(s3 -> s3.putObject(
                request -> request.bucket(settings.bucket())
                        .key(settings.prefix() + key)
                        .overrideConfiguration(limits -> limits.apiCallTimeout(patience)),
                content));
    }

    /** Empty also if the bucket itself is missing: the reply has no body that could tell the two apart. */
    Optional<Entry> head(String key) {
        return unlessMissing(s3 -> s3.headObject(
                        request -> request.bucket(settings.bucket()).key(settings.prefix() + key)))
                .map(object -> new Entry(object.contentLength(), object.lastModified()));
    }

    InputStream get(String key) throws NoSuchFileException {
        return unlessMissing(s3 -> s3.getObject(
                        request -> request.bucket(settings.bucket()).key(settings.prefix() + key)))
                .map(object -> new Whole(object, object.response().contentLength()))
                .orElseThrow(() -> {
                    requireExists();
                    return new NoSuchFileException(key);
                });
    }

    void delete(String key) {
        var _ = call(s3 ->
                s3.deleteObject(request -> request.bucket(settings.bucket()).key(settings.prefix() + key)));
    }

    void requireExists() {
        var _ = call(s3 -> s3.headBucket(request -> request.bucket(settings.bucket())));
    }

    @Override
    public String toString() {
        return settings.toString();
    }

    private <T> Optional<T> unlessMissing(Function<S3Client, T> request) {
        return call(s3 -> {
            try {
                return Optional.of(request.apply(s3));
            } catch (NoSuchKeyException missing) {
                return Optional.empty();
            }
        });
    }

    private <T> T call(Function<S3Client, T> request) {
        try {
            return request.apply(client.get());
        } catch (SdkException e) {
            throw new BlobStoreUnavailableException("Could not use " + settings + ": " + advice(e), new IOException(e));
        }
    }

    /** Not the server's own words, which can repeat the key and the signature. */
    private static String advice(SdkException fault) {
        if (!(fault instanceof S3Exception reply)) {
            return "it does not answer (" + fault.rawMessage() + "). Start it, or check blobs.s3.endpoint.";
        }
        return switch (reply.statusCode()) {
            case 401, 403 ->
                "access is denied. Check the keys, and that they may list the bucket and get, put and delete its objects.";
            case 404 -> "there is no such bucket. Create it, or check blobs.s3.bucket.";
            case 301, 400 -> "it answered " + reply.statusCode() + ". Check blobs.s3.region and blobs.s3.endpoint.";
            default -> "it answered " + reply.statusCode() + ". See its log.";
        };
    }

    private static AwsCredentialsProvider credentials(S3Settings settings) {
        if (settings.keys().isPresent()) {
            S3Settings.Keys keys = settings.keys().get();
            return StaticCredentialsProvider.create(keys.sessionToken()
                    .<AwsCredentials>map(token -> AwsSessionCredentials.create(keys.access(), keys.secret(), token))
                    .orElseGet(() -> AwsBasicCredentials.create(keys.access(), keys.secret())));
        }
        AwsCredentialsProvider chain = DefaultCredentialsProvider.builder().build();
        return () -> {
            try {
                return chain.resolveCredentials();
            } catch (SdkException e) {
                throw new BlobStoreUnavailableException(
                        "Could not use " + settings + ": there are no credentials. Set blobs.s3.access_key and"
                                + " secret_key, or give the process a role or a profile that the AWS SDK finds.",
                        new IOException(e));
            }
        };
    }

    /** Only the credentials may come from the user's files or a cloud's metadata address. */
    private static S3Client connect(S3Settings settings) {
        S3ClientBuilder builder = S3Client.builder()
                .credentialsProvider(credentials(settings))
                .region(Region.of(settings.region()))
                .defaultsMode(DefaultsMode.STANDARD)
                .overrideConfiguration(
                        all -> all.defaultProfileFile(ProfileFile.aggregator().build())
                                .retryStrategy(RetryMode.STANDARD)
                                .apiCallTimeout(PATIENCE))
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .connectionTimeout(CONNECTING)
                        .socketTimeout(PATIENCE)
                        .proxyConfiguration(proxy -> proxy.useEnvironmentVariablesValues(false)))
                .forcePathStyle(settings.pathStyle())
                // Many stores other than Amazon's know neither its trailing checksums nor its chunks.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false));
        settings.endpoint().ifPresent(builder::endpointOverride);
        return builder.build();
    }

    /** A download that breaks off must not pass for a shorter blob, which verification would call altered. */
    private static final class Whole extends InputStream {
        private final InputStream download;
        private long left;

        Whole(InputStream download, long bytes) {
            this.download = download;
            left = bytes;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int read = download.read(buffer, offset, length);
            if (read < 0 && left > 0) {
                throw new EOFException("The download broke off " + left + " bytes before its end");
            }
            left -= Math.max(read, 0);
            return read;
        }

        @Override
        public void close() throws IOException {
            download.close();
        }
    }
}
