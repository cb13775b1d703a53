package dev.conclave.runapi.rest;

import java.util.Set;

/** Which requests need no token. */
final class OpenPaths {
    private static final Set<String> PAGES =
            Set.of("/", "/health", "/api/v1/health", "/openapi.json", "/asyncapi.json");

    private OpenPaths() {}

    /**
     * The web server and the router read a path differently, so it must be open by both readings.
     *
     * @param asSent the path that the router matches
     * @param normalised decoded, without parameters and dot segments
     */
    static boolean isOpen(String method, String asSent, String normalised) {
        return isOpen(method, asSent) && isOpen(method, normalised);
    }

    private static boolean isOpen(String method, String path) {
        boolean reads = method.equals("GET") || method.equals("HEAD");
        return isUnder("/registry", path) || (reads && (PAGES.contains(path) || isUnder("/console", path)));
    }

    private static boolean isUnder(String folder, String path) {
        return path.equals(folder) || path.startsWith(folder + "/");
    }
}
