package dev.conclave.gateway.pages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.kit.text.Texts;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Objects;
import org.apache.fontbox.FontBoxFont;
import org.apache.fontbox.ttf.TTFParser;
import org.apache.fontbox.ttf.TrueTypeFont;
import org.apache.pdfbox.Loader;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.encryption.InvalidPasswordException;
import org.apache.pdfbox.pdmodel.font.CIDFontMapping;
import org.apache.pdfbox.pdmodel.font.FontMapper;
import org.apache.pdfbox.pdmodel.font.FontMappers;
import org.apache.pdfbox.pdmodel.font.FontMapping;
import org.apache.pdfbox.pdmodel.font.PDCIDSystemInfo;
import org.apache.pdfbox.pdmodel.font.PDFontDescriptor;
import org.apache.pdfbox.text.PDFTextStripper;

/** Reads a PDF on standard input, and prints a line with its title and then its text, page by page. */
final class PdfTextProgram {
    static final int LOCKED = 10;
    static final int NO_TEXT = 11;

    /** Text needs no glyphs. PDFBox's usual mapper would read every font of the machine and write a cache of them. */
    private record OneFont(TrueTypeFont font) implements FontMapper {
        @Override
        public FontMapping<TrueTypeFont> getTrueTypeFont(String name, PDFontDescriptor descriptor) {
            return new FontMapping<>(font, true);
        }

        @Override
        public FontMapping<FontBoxFont> getFontBoxFont(String name, PDFontDescriptor descriptor) {
            return new FontMapping<>(font, true);
        }

        @Override
        public CIDFontMapping getCIDFont(String name, PDFontDescriptor descriptor, PDCIDSystemInfo system) {
            return new CIDFontMapping(null, font, true);
        }
    }

    private PdfTextProgram() {}

    @SuppressWarnings("SystemOut") // It is the program's result.
    static void main() throws IOException {
        PrintStream result = System.out;
        System.setOut(System.err);
        FontMappers.set(new OneFont(new TTFParser()
                .parseEmbedded(requireNonNull(PDDocument.class.getResourceAsStream(
                        "/org/apache/pdfbox/resources/ttf/LiberationSans-Regular.ttf")))));
        try (PDDocument document = Loader.loadPDF(System.in.readAllBytes())) {
            String text = textOf(document);
            if (text.isEmpty()) {
                System.exit(NO_TEXT);
            }
            String title = Objects.toString(document.getDocumentInformation().getTitle(), "");
            result.write((Texts.head(title, 1000).replaceAll("\\s+", " ") + "\n" + text).getBytes(UTF_8));
            result.flush();
        } catch (InvalidPasswordException e) {
            System.exit(LOCKED);
        }
    }

    private static String textOf(PDDocument document) throws IOException {
        var text = new StringBuilder();
        var stripper = new PDFTextStripper();
        for (int page = 1; page <= document.getNumberOfPages() && text.length() < PageText.READ_CHARACTERS; page++) {
            stripper.setStartPage(page);
            stripper.setEndPage(page);
            String words = stripper.getText(document).strip();
            if (!words.isEmpty()) {
                text.append("[Page ").append(page).append("]\n").append(words).append("\n\n");
            }
        }
        return Texts.head(text.toString(), PageText.READ_CHARACTERS);
    }
}
