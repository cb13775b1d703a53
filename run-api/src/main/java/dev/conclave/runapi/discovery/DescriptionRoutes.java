package dev.conclave.runapi.discovery;

import dev.conclave.kit.service.Platform;
import dev.conclave.kit.text.Json;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/** Serves the {@link ApiDescriptions}, each made when it is first asked for. */
@RestController
final class DescriptionRoutes {
    private final SingletonSupplier<JsonNode> openApi = SingletonSupplier.of(ApiDescriptions::openApi);
    private final SingletonSupplier<JsonNode> asyncApi;

    DescriptionRoutes(Platform platform) {
        asyncApi = SingletonSupplier.of(() -> ApiDescriptions.asyncApi(platform.kafka()));
    }

    @GetMapping("/openapi.json")
    ResponseEntity<byte[]> openApi() {
        return reply(openApi.obtain());
    }

    @GetMapping("/asyncapi.json")
    ResponseEntity<byte[]> asyncApi() {
        return reply(asyncApi.obtain());
    }

    private static ResponseEntity<byte[]> reply(JsonNode document) {
        return ResponseEntity.ok()
                .contentType(MediaType.APPLICATION_JSON)
                .body(Json.MAPPER.writeValueAsBytes(document));
    }
}
