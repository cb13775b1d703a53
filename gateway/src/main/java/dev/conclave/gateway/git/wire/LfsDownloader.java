package dev.conclave.gateway.git.wire;

import dev.conclave.gateway.git.ForgeClient;
import dev.conclave.gateway.git.RepositoryAccess;
import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.git.mirror.MirrorStore;
import dev.conclave.gateway.git.wire.LfsHandler.Pointer;
import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.Gatherers;
import org.apache.hc.core5.http.Header;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * Brings LFS files from the forge, and keeps each beside its mirror. A forge limits how often it is asked where files
 * are, so that is asked for many at once, and the signed addresses wait here until a sandbox wants the files.
 */
final class LfsDownloader {
    private static final int BATCH = 100;
    private static final int MAX_ADDRESSES = 5000;
    private static final int MAX_REDIRECTS = 5;

    private record Address(Url url, List<Header> headers) {}

    private final ForgeClient forge;
    private final MirrorStore mirrors;
    private final SequencedMap<Path, Address> waiting = new LinkedHashMap<>();

    LfsDownloader(ForgeClient forge, MirrorStore mirrors) {
        this.forge = forge;
        this.mirrors = mirrors;
    }

    /** Learns where those files are that are not here yet. */
    void expect(RepositoryName name, List<Pointer> pointers, ConnectionScope scope) throws Refusal {
        for (List<Pointer> batch : pointers.stream()
                .filter(pointer -> Files.notExists(pathOf(name, pointer)))
                .gather(Gatherers.windowFixed(BATCH))
                .toList()) {
            locate(name, batch, scope).forEach((pointer, address) -> keep(pathOf(name, pointer), address));
        }
    }

    /** The file, downloaded now if need be. */
    Path fileOf(RepositoryName name, Pointer pointer, ConnectionScope scope) throws IOException, Refusal {
        Path file = pathOf(name, pointer);
        Optional<Address> known = take(file);
        if (Files.exists(file)) {
            return file;
        }
        Files.createDirectories(mirrors.folderOf(name).resolve("lfs"));
        Path partial = Files.createTempFile(mirrors.scratch(), "lfs", null);
        try {
            // An address that has waited may have expired.
            if (known.isEmpty() || download(known.get(), pointer, partial, scope) != 200) {
                Address address = locate(name, List.of(pointer), scope).get(pointer);
                if (address == null) {
                    throw new Refusal(
                            404, "not_found", "The forge has no LFS file " + pointer.oid() + " for " + name + ".");
                }
                int status = download(address, pointer, partial, scope);
                if (status != 200) {
                    throw new IOException("its LFS storage answered " + status);
                }
            }
            return Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw forge.explain(name, forge.accessTo(name, scope), scope.explain(e));
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    private Map<Pointer, Address> locate(RepositoryName name, List<Pointer> pointers, ConnectionScope scope)
            throws Refusal {
        RepositoryAccess access = forge.accessTo(name, scope);
        var headers = new ArrayList<>(access.gitHeaders());
        headers.addAll(List.of(
                HeaderFilter.of("Accept", LfsHandler.TYPE),
                HeaderFilter.of("Content-Type", LfsHandler.TYPE),
                HeaderFilter.of("User-Agent", "git-lfs (Conclave)")));
        byte[] body = Json.MAPPER.writeValueAsBytes(Map.of("operation", "download", "objects", pointers));
        Url url = forge.settings().gitUrl(name).append("/info/lfs/objects/batch");
        try (UpstreamReply reply = forge.send(UpstreamRequest.of("POST", url, headers, body), scope)) {
            var found = new HashMap<Pointer, Address>();
            for (JsonNode object : forge.read(name, reply).path("objects")) {
                JsonNode action = object.at("/actions/download");
                String oid = object.path("oid").asString("");
                pointers.stream()
                        .filter(pointer -> action.has("href") && pointer.oid().equals(oid))
                        .forEach(pointer -> found.put(pointer, addressOf(action)));
            }
            return found;
        } catch (IOException e) {
            throw forge.explain(name, access, scope.explain(e));
        } catch (JacksonException | IllegalArgumentException e) {
            throw forge.explain(name, access, "its LFS reply makes no sense");
        }
    }

    /** Returns the status. GitLab redirects to its object storage, which must not get the forge's own header. */
    private int download(Address first, Pointer pointer, Path file, ConnectionScope scope) throws IOException {
        Address address = first;
        for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
            try (UpstreamReply reply =
                    forge.send(UpstreamRequest.of("GET", address.url(), address.headers(), new byte[0]), scope)) {
                if (reply.status() == 200) {
                    store(reply, pointer, file);
                }
                if (reply.status() / 100 != 3) {
                    return reply.status();
                }
                address = follow(address, reply.header("Location"));
            }
        }
        throw new IOException("its LFS storage redirects more than " + MAX_REDIRECTS + " times");
    }

    private static Address follow(Address from, String location) throws IOException {
        Url to;
        try {
            to = Url.parse(URI.create(from.url().toString()).resolve(location).toString());
        } catch (IllegalArgumentException e) {
            // The message would quote a signed address.
            throw new IOException("its LFS storage redirects to no usable address");
        }
        if (from.url().secure() && !to.secure()) {
            throw new IOException("its LFS storage redirects from HTTPS to HTTP");
        }
        return new Address(to, to.destination().equals(from.url().destination()) ? from.headers() : List.of());
    }

    private static void store(UpstreamReply reply, Pointer pointer, Path file) throws IOException {
        MessageDigest digest = Tokens.newDigest();
        Files.copy(new DigestInputStream(reply.decodedBody(), digest), file, StandardCopyOption.REPLACE_EXISTING);
        if (!HexFormat.of().formatHex(digest.digest()).equals(pointer.oid())) {
            throw new IOException("its LFS storage sent other content than " + pointer.oid());
        }
    }

    private static Address addressOf(JsonNode action) {
        return new Address(
                Url.parse(action.path("href").asString()),
                action.path("header").properties().stream()
                        .filter(header -> HeaderFilter.isEndToEnd(header.getKey()))
                        .map(header -> HeaderFilter.of(
                                header.getKey(), header.getValue().asString()))
                        .toList());
    }

    private Path pathOf(RepositoryName name, Pointer pointer) {
        return mirrors.folderOf(name).resolve("lfs").resolve(pointer.oid());
    }

    private synchronized void keep(Path file, Address address) {
        waiting.put(file, address);
        if (waiting.size() > MAX_ADDRESSES) {
            waiting.pollFirstEntry();
        }
    }

    private synchronized Optional<Address> take(Path file) {
        return Optional.ofNullable(waiting.remove(file));
    }
}
