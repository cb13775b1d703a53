package dev.conclave.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** A salted hash of the files and environment variables that a server was configured from. It holds no value. */
record Fingerprint(List<Path> files, List<String> variables, String salt, String sha256) {
    static Fingerprint take(List<Path> files, Set<String> variables, Map<String, String> environment) {
        List<Path> absolute =
                files.stream().map(file -> file.toAbsolutePath().normalize()).toList();
        List<String> names = variables.stream().sorted().toList();
        String salt = UUID.randomUUID().toString();
        return new Fingerprint(absolute, names, salt, hash(salt, absolute, names, environment));
    }

    /** Whether the files, and the variables in this environment, are still as they were. */
    boolean matches(Map<String, String> environment) {
        return sha256.equals(hash(salt, files, variables, environment));
    }

    boolean isOf(Path configFile) {
        return !files.isEmpty() && files.getFirst().equals(configFile);
    }

    private static String hash(String salt, List<Path> files, List<String> names, Map<String, String> environment) {
        var parts = new ArrayList<byte[]>();
        parts.add(salt.getBytes(UTF_8));
        files.forEach(file -> parts.add(content(file)));
        names.forEach(name -> parts.add(environment.getOrDefault(name, "").getBytes(UTF_8)));
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            for (byte[] part : parts) {
                digest.update((part.length + ":").getBytes(UTF_8));
                digest.update(part);
            }
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java runtime has SHA-256", e);
        }
    }

    /** To the server, a missing file is the same as an empty one. */
    private static byte[] content(Path file) {
        try {
            return Files.isRegularFile(file) ? Files.readAllBytes(file) : new byte[0];
        } catch (IOException e) {
            return "unreadable".getBytes(UTF_8);
        }
    }
}
