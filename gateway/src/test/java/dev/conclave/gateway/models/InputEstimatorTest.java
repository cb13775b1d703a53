package dev.conclave.gateway.models;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Base64;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputEstimatorTest {
    private static final String TREE = "1 0 obj <</Type /Pages /Count 3>> endobj\n";
    private static final String PAGES = "<</Type /Page>> <</Type/Page/Parent 1 0 R>> <</Type\r\n/Page\n>>";
    private static final String DOCUMENT =
            "{'messages':[{'content':[{'type':'document','source':{'type':'base64','data':'DATA'}}]}]}";

    @Test
    void shouldEstimateAnImageByItsPixelsAndAnythingElseByItsBytes() {
        String image = "{'type':'image','source':{'data':'" + "A".repeat(600_000) + "'}}";

        assertThat(estimate("{'messages':[{'content':[{'type':'tool_result','content':[" + image + "]}]}]}"))
                .isBetween(5000L, 5100L);
        assertThat(estimate("{'messages':[{'content':[{'type':'tool_use','input':" + image + "}]}]}"))
                .isGreaterThan(200_000);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                DOCUMENT,
                "{'messages':[{'content':[{'type':'file','file':{'file_data':'data:application/pdf;base64,DATA'}}]}]}",
                "{'input':[{'content':[{'type':'input_file','file_data':'data:application/pdf;base64,DATA'}]}]}",
                "{'contents':[{'parts':[{'inline_data':{'mime_type':'application/pdf','data':'DATA'}}]}]}"
            })
    void shouldEstimateAPdfOfAMegabyteByItsThreePages(String request) {
        assertThat(estimate(with(request, "%PDF-1.4\n" + TREE + PAGES + "x".repeat(1 << 20))))
                .isBetween(15_000L, 15_100L);
    }

    @Test
    void shouldCountThePagesThatASmallFileHasPacked() throws IOException {
        String pdf = "%PDF-1.7\n" + packed(PAGES.repeat(50)) + packed(TREE + PAGES);

        assertThat(estimate(with(DOCUMENT, pdf))).isBetween(765_000L, 765_100L);
    }

    @Test
    void shouldTakeAFileByItsBytesIfPagesMayBeHidden() throws IOException {
        String visible = "%PDF-1.7\n" + PAGES;

        assertThat(new String[] {
                    with(DOCUMENT, visible + "<</Type/ObjStm>>stream\nencrypted"),
                    with(DOCUMENT, visible + packed(" ".repeat(17 << 20))),
                    with(DOCUMENT, "%PDF-1.7\n" + TREE),
                    with(DOCUMENT, "A note on " + PAGES),
                    DOCUMENT.replace("DATA", "A=A=A")
                })
                .allSatisfy(request -> assertThat(estimate(request)).isEqualTo(Math.ceilDiv(request.length(), 3)));
    }

    private static String packed(String objects) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var deflating = new DeflaterOutputStream(bytes)) {
            deflating.write(objects.getBytes(ISO_8859_1));
        }
        return "<</Type/ObjStm/Filter/FlateDecode>>stream\r\n" + bytes.toString(ISO_8859_1) + "\nendstream\n";
    }

    private static String with(String request, String file) {
        return request.replace("DATA", Base64.getEncoder().encodeToString(file.getBytes(ISO_8859_1)));
    }

    private static long estimate(String request) {
        return InputEstimator.tokensIn(Json.MAPPER.readTree(request.replace('\'', '"')), request.length());
    }
}
