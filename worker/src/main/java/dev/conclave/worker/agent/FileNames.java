package dev.conclave.worker.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * File names as UTF-8, whatever the locale. Most images set none, and Java then refuses every name that is not ASCII.
 * A file URI is the one form in which it passes the bytes of a name through untouched.
 */
public final class FileNames {
    private FileNames() {}

    /** The path, taken from the worker's own directory if it is relative. */
    public static Path of(String name) {
        return resolve(Path.of("").toAbsolutePath(), name);
    }

    /** The name within an absolute folder, or the name itself if it is absolute. */
    public static Path resolve(Path folder, String name) {
        if (isAscii(name)) {
            return folder.resolve(name);
        }
        var uri = new StringBuilder("file://");
        for (byte unit : (name.startsWith("/") ? name : text(folder) + "/" + name).getBytes(UTF_8)) {
            if (unit != '/') {
                uri.append('%').append(HexFormat.of().toHexDigits(unit));
            } else if (uri.length() == "file://".length() || uri.charAt(uri.length() - 1) != '/') {
                uri.append('/');
            }
        }
        return Path.of(URI.create(uri.toString()));
    }

    /** An absolute path as text. */
    public static String text(Path path) {
        if (isAscii(path.toString())) {
            return path.toString();
        }
        String text = path.toUri().getPath();
        return text.endsWith("/") ? text.substring(0, text.length() - 1) : text;
    }

    public static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 127) {
                return false;
            }
        }
        return true;
    }
}
