package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.conclave.worker.agent.FileNames;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * File names with one character for each byte, as {@link SandboxGit} has them, so that a name in any encoding passes
 * through. Only a file URI takes such a name into a {@link Path} and out again.
 */
final class RawNames {
    private RawNames() {}

    /** The last name of an absolute path. */
    static String lastOf(Path path) {
        String name = String.valueOf(path.getFileName());
        if (FileNames.isAscii(name) && name.indexOf('?') < 0) {
            return name;
        }
        String escaped = path.toUri().getRawPath().replaceFirst("/$", "");
        return URLDecoder.decode(escaped.substring(escaped.lastIndexOf('/') + 1).replace("+", "%2B"), ISO_8859_1);
    }

    /** A relative name within an absolute folder. */
    static Path resolve(Path folder, String name) {
        if (FileNames.isAscii(name)) {
            return folder.resolve(name);
        }
        var uri = new StringBuilder("file://" + folder.toUri().getRawPath().replaceFirst("/?$", "/"));
        for (byte unit : name.getBytes(ISO_8859_1)) {
            uri.append(unit == '/' ? "/" : "%" + HexFormat.of().toHexDigits(unit));
        }
        return Path.of(URI.create(uri.toString()));
    }
}
