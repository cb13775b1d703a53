package dev.conclave.kit.blobs;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** The section {@code blobs} of the configuration. With neither a folder nor a bucket, blobs are in the home. */
public record BlobSettings(Optional<Path> folder, Optional<S3Settings> s3) {
    public static BlobSettings read(Configuration configuration) {
        return configuration.read(Set.of("blobs"), root -> read(root.get("blobs"), configuration));
    }

    public static BlobSettings read(Value section, Configuration configuration) {
        Value folder = section.get("folder");
        Value s3 = section.get("s3");
        if (folder.isPresent() && s3.isPresent()) {
            folder.problem("cannot be used together with blobs.s3; remove one of them");
        }
        return new BlobSettings(
                Configuration.path(folder),
                s3.isPresent() ? Optional.of(S3Settings.read(s3, configuration)) : Optional.empty());
    }
}
