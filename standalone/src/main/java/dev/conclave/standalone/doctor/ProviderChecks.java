package dev.conclave.standalone.doctor;

import dev.conclave.gateway.GatewaySettings;
import dev.conclave.gateway.catalog.Provider;
import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.upstream.Resolver;
import dev.conclave.gateway.upstream.TcpDialer;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Asks each provider for its list of models, which costs nothing, by the way that the gateway would take. */
final class ProviderChecks {
    private static final int PATIENCE_SECONDS = 10;

    private ProviderChecks() {}

    static List<CheckResult> run(GatewaySettings settings) throws IOException {
        List<Provider> providers = settings.catalog().providers();
        if (providers.isEmpty()) {
            return List.of(CheckResult.warning(
                    "providers",
                    "There is none, so no agent can call a model. Export ANTHROPIC_API_KEY, OPENAI_API_KEY,"
                            + " GEMINI_API_KEY or OPENROUTER_API_KEY, or add one under providers."));
        }
        var resolver = new Resolver(settings.upstream().hosts(), InetAddress::getAllByName);
        try (var upstreams =
                new UpstreamClient(settings.upstream(), resolver, new TcpDialer(settings.upstream(), resolver))) {
            List<CompletableFuture<CheckResult>> asked = providers.stream()
                    .map(provider -> CompletableFuture.supplyAsync(
                                    () -> ask(provider, upstreams), Thread.ofVirtual()::start)
                            .completeOnTimeout(
                                    unreachable(provider, "no answer in " + PATIENCE_SECONDS + " s"),
                                    PATIENCE_SECONDS,
                                    TimeUnit.SECONDS))
                    .toList();
            return asked.stream().map(CompletableFuture::join).toList();
        }
    }

    private static CheckResult ask(Provider provider, UpstreamClient upstreams) {
        var request = UpstreamRequest.of(
                "GET", provider.urlOf("/v1/models"), provider.headersFor(provider.api(), List.of()), new byte[0]);
        try (UpstreamReply reply = upstreams.sendToConfigured(request, new ConnectionScope())) {
            return verdict(provider, reply.status());
        } catch (IOException e) {
            return unreachable(provider, String.valueOf(e.getMessage()));
        }
    }

    private static CheckResult verdict(Provider provider, int status) {
        String check = "provider " + provider.name();
        String answered = provider.baseUrl().destination() + " answered " + status;
        String keys = "providers." + provider.name();
        return switch (status) {
            case 200 -> CheckResult.ok(check, provider.baseUrl().destination() + " lists its models");
            case 401, 403 ->
                CheckResult.failed(
                        check,
                        answered + (provider.key() == null ? " and wants a key" : " and refuses the key") + ". Set "
                                + keys + ".api_key, or the provider's usual variable.");
            default ->
                CheckResult.warning(
                        check,
                        answered + " when asked for its models, so the key is untried. If model calls fail too, check "
                                + keys + ".base_url.");
        };
    }

    private static CheckResult unreachable(Provider provider, String reason) {
        return CheckResult.failed(
                "provider " + provider.name(),
                provider.baseUrl().destination() + " cannot be reached (" + reason + "). Check providers."
                        + provider.name() + ".base_url; behind a proxy, set gateway.parent_proxy and gateway.ca_file.");
    }
}
