package dev.conclave.gateway.pages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.kit.tokens.Tokens;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;
import org.apache.pdfbox.pdmodel.PDPageContentStream;
import org.apache.pdfbox.pdmodel.encryption.AccessPermission;
import org.apache.pdfbox.pdmodel.encryption.StandardProtectionPolicy;
import org.apache.pdfbox.pdmodel.font.PDType1Font;
import org.apache.pdfbox.pdmodel.font.Standard14Fonts;
import org.junit.jupiter.api.Test;

public class PdfReaderTest {
    /** A page for each text. An empty password opens it for anyone, as many published files have it. */
    public static byte[] pdf(String password, String... pages) throws IOException {
        try (var document = new PDDocument()) {
            document.getDocumentInformation().setTitle("The\nreport");
            for (String text : pages) {
                var page = new PDPage();
                document.addPage(page);
                try (var content = new PDPageContentStream(document, page)) {
                    content.beginText();
                    content.setFont(new PDType1Font(Standard14Fonts.FontName.HELVETICA), 12);
                    content.newLineAtOffset(50, 700);
                    content.showText(text);
                    content.endText();
                }
            }
            document.protect(new StandardProtectionPolicy("owner", password, new AccessPermission()));
            var bytes = new ByteArrayOutputStream();
            document.save(bytes);
            return bytes.toByteArray();
        }
    }

    @Test
    void shouldGiveTheTitleAndEachPageThatHasText() throws IOException {
        assertThat(read(pdf("", "Café", "", "The end")))
                .extracting(PageText::title, PageText::text)
                .containsExactly("The report", "[Page 1]\nCafé\n\n[Page 3]\nThe end");
    }

    @Test
    void shouldSayWhyThereIsNoText() {
        assertThatThrownBy(() -> read(pdf("", ""))).hasMessageContaining("such as a scan");
        assertThatThrownBy(() -> read(pdf("secret", "Hidden"))).hasMessageContaining("needs a password");
        assertThatThrownBy(() -> read(new byte[100])).hasMessageContaining("damaged");
        assertThatThrownBy(() -> read(new byte[33 << 20])).hasMessageContaining("more than 32 MiB");
    }

    private static PageText read(byte[] file) throws IOException {
        return new PdfReader().read(new ByteArrayInputStream(file), Tokens.newDigest(), new ConnectionScope());
    }
}
