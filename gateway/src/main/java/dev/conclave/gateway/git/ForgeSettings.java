package dev.conclave.gateway.git;

import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.secrets.Secret;
import dev.conclave.gateway.upstream.UpstreamSettings;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.hosts.HostName;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code git} section.
 *
 * @param repoAuth the name of a credential for each pattern of repositories
 */
public record ForgeSettings(
        Url url, Url apiUrl, Map<String, Credential> auth, Map<String, String> repoAuth, long maxPushBytes) {
    private static final Url GITHUB = Url.parse("https://github.com");

    public static ForgeSettings read(Value git) {
        Url url = UpstreamSettings.baseUrl(git.get("url")).orElse(GITHUB);
        Url apiUrl = UpstreamSettings.baseUrl(git.get("api_url"))
                .orElse(url.equals(GITHUB) ? Url.parse("https://api.github.com") : url.append("/api/v3"));
        Map<String, Value> entries = git.get("auth").entries();
        var auth = new HashMap<String, Credential>();
        entries.forEach((name, entry) -> Credential.read(name, entry).ifPresent(one -> auth.put(name, one)));
        var repoAuth = new LinkedHashMap<String, String>();
        git.get("repo_auth").entries().forEach((pattern, name) -> {
            if (!pattern.matches("\\*|[\\w.*-]+(/[\\w.*-]+){1,21}")) {
                name.problem("is not a repository; write OWNER/NAME, where * stands for any characters");
            }
            if (!name.isPresent()) {
                name.problem("is empty; name an entry of git.auth");
            }
            name.oneOf(entries.keySet()).ifPresent(known -> repoAuth.put(pattern, known));
        });
        return new ForgeSettings(
                url,
                apiUrl,
                auth,
                repoAuth,
                git.get("max_push_bytes").whole(1024, 1L << 40).orElse(256L << 20));
    }

    /** That of the exact name, else of the longest pattern. With none, the forge is asked anonymously. */
    public Optional<Credential> credentialFor(RepositoryName repository) {
        return repoAuth.keySet().stream()
                .filter(repository::matches)
                .max(Comparator.comparing((String pattern) -> !pattern.contains("*"))
                        .thenComparingInt(String::length))
                .map(pattern -> auth.get(repoAuth.get(pattern)));
    }

    public @Nullable String credentialNameFor(RepositoryName repository) {
        return credentialFor(repository).map(Credential::name).orElse(null);
    }

    public Url gitUrl(RepositoryName repository) {
        return url.append("/" + repository + ".git");
    }

    public Url graphQlUrl() {
        return new Url(apiUrl.secure(), apiUrl.destination(), apiUrl.path().replaceFirst("(/v3)?/*$", "") + "/graphql");
    }

    /** The forge's name inside a sandbox: its own, unless clients would not take that to the proxy. */
    public String sandboxHost() {
        HostName host = url.destination().host();
        boolean local = host.address().isPresent() || host.value().matches("(.*\\.)?localhost");
        return local ? "forge.conclave.internal" : host.value();
    }

    /** Where a connection would go round the rules. */
    public List<Destination> destinations() {
        return List.of(
                url.destination(),
                apiUrl.destination(),
                new Destination(url.destination().host(), 22));
    }

    public Stream<Secret> secrets() {
        return auth.values().stream()
                .flatMap(one -> one instanceof Credential.PersonalToken pat ? Stream.of(pat.token()) : Stream.empty());
    }
}
