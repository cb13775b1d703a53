package dev.conclave.runapi.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Json;
import dev.conclave.protocol.drivers.DriverCatalog;
import dev.conclave.protocol.drivers.DriverDescriptor.Trait;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import org.webjars.WebJarVersionLocator;

/** The console's page and the files that it loads. */
@RestController
public final class ConsoleRoutes {
    /** The page holds a token and shows what agents wrote. With no Trusted Types policy, no text can become markup. */
    private static final String POLICY = String.join(
            "; ",
            "default-src 'none'",
            "script-src 'self'",
            "style-src 'self'",
            "img-src 'self'",
            "connect-src 'self'",
            "base-uri 'none'",
            "form-action 'none'",
            "frame-ancestors 'none'",
            "require-trusted-types-for 'script'",
            "trusted-types 'none'");

    /** With no dot but the extension's, a path can reach neither another folder nor a class file. */
    private static final Pattern FILE = Pattern.compile("(?:/[a-z][a-z-]*+)++\\.(js|css|svg)");

    private static final Map<String, String> TYPES =
            Map.of("js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    /** What the console loads of its libraries: the name below {@code /console/lib}, and the file in the WebJar. */
    private static final Map<String, String> LIBRARIES = Map.of(
            "marked.js", "marked/lib/marked.esm.js",
            "codemirror.js", "codemirror/lib/codemirror.js",
            "codemirror.css", "codemirror/lib/codemirror.css",
            "codemirror-yaml.js", "codemirror/mode/yaml/yaml.js");

    private final WebJarVersionLocator webJars = new WebJarVersionLocator();

    ConsoleRoutes() {}

    @GetMapping("/")
    ResponseEntity<byte[]> page() throws IOException {
        return serve("index.html", "text/html");
    }

    /** The drivers that the form for a new run offers, as a module. */
    @GetMapping("/console/drivers.js")
    ResponseEntity<byte[]> drivers() {
        var drivers = DriverCatalog.ALL.stream()
                .filter(driver -> !driver.has(Trait.SERVES_PERSON))
                .map(driver -> Map.of("name", driver.name(), "title", driver.title(), "keys", driver.keys()))
                .toList();
        String module = "export const DRIVERS = " + Json.MAPPER.writeValueAsString(drivers) + ";\n";
        return respond(module.getBytes(UTF_8), "text/javascript");
    }

    @GetMapping("/console/lib/{name}")
    ResponseEntity<byte[]> library(@PathVariable String name) throws IOException {
        String file = LIBRARIES.get(name);
        if (file == null) {
            throw notFound();
        }
        int slash = file.indexOf('/');
        return serve(
                "/" + webJars.fullPath(file.substring(0, slash), file.substring(slash + 1)),
                name.endsWith(".css") ? "text/css" : "text/javascript");
    }

    @GetMapping("/console/{*path}")
    ResponseEntity<byte[]> file(@PathVariable String path) throws IOException {
        Matcher file = FILE.matcher(path);
        String type = file.matches() ? TYPES.get(file.group(1)) : null;
        if (type == null) {
            throw notFound();
        }
        return serve(path.substring(1), type);
    }

    private static ResponseEntity<byte[]> serve(String name, String type) throws IOException {
        try (InputStream content = ConsoleRoutes.class.getResourceAsStream(name)) {
            if (content == null) {
                throw notFound();
            }
            return respond(content.readAllBytes(), type);
        }
    }

    private static ResponseEntity<byte[]> respond(byte[] content, String type) {
        return ResponseEntity.ok()
                .header(HttpHeaders.CONTENT_TYPE, type + ";charset=UTF-8")
                .header("Content-Security-Policy", POLICY)
                .header("X-Frame-Options", "DENY")
                .header("Referrer-Policy", "no-referrer")
                .header("Cross-Origin-Resource-Policy", "same-origin")
                .body(content);
    }

    private static ResponseStatusException notFound() {
        return new ResponseStatusException(HttpStatus.NOT_FOUND, "The console has no such file. Its page is at /.");
    }
}
