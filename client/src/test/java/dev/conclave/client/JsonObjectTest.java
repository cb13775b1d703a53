package dev.conclave.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonObjectTest {
    @Test
    void shouldWriteBackWhatItRead() {
        String json = "{\"z\":0.000000100,\"a\":[1,null,true,{\"é\":\"x\\ny\"}],\"big\":12345678901234567890}";

        assertThat(JsonObject.parse(json)).hasToString(json).isEqualTo(JsonObject.parse(json));
        assertThat(JsonObject.parse(json).decimal("z")).contains(new BigDecimal("0.000000100"));
    }

    @Test
    void shouldIndent() {
        var json = JsonObject.empty()
                .with("a", List.of(1, "b"))
                .with("none", List.of())
                .withOptional("absent", null)
                .with("null", null);

        assertThat(json.toPrettyString()).isEqualTo("""
                {
                  "a": [
                    1,
                    "b"
                  ],
                  "none": [],
                  "null": null
                }""");
    }

    @Test
    void shouldTreatAnotherTypeAsAbsent() {
        var json = JsonObject.parse("{\"n\":1,\"s\":\"x\"}");

        assertThat(json.text("n")).isEmpty();
        assertThat(json.decimal("s")).isEmpty();
        assertThat(json.time("s")).isEmpty();
        assertThat(json.flag("s")).isEmpty();
        assertThat(json.objects("s")).isEmpty();
        assertThat(json.textFields()).isEqualTo(Map.of("s", "x"));
    }

    @Test
    void shouldGiveThePreviewOfALargeValue() {
        var json = JsonObject.parse("{\"views\":[\"short\",{\"preview\":\"lo\",\"sha256\":\"ab\",\"bytes\":70000}]}");

        assertThat(json.texts("views")).containsExactly("short", "lo");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[]", "<html>", "{\"a\":[1", "{} {}"})
    void shouldRefuseAnythingButOneObject(String text) {
        assertThatThrownBy(() -> JsonObject.parse(text)).isInstanceOf(IllegalArgumentException.class);
    }
}
