package dev.conclave.gateway.pages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PageTextTest {
    @Test
    void shouldKeepEachCellUnderItsHeading() {
        assertThat(markdownOf("""
                <table><caption>Plans</caption>
                <tr><td><th>Free<th>Pro
                <tr><td>Export<td><td>yes
                <tr><td>Adverts<td>yes<td>
                <tr><td><p>Support</p><p>by mail</p><td>a | b<td><ul><li>day<li>night</ul>
                <tr><td>Sync<td><img src="/img/no.png" alt="No"><td><i class="fa fa-check"></i>
                <tr><td rowspan=2>Disk<td colspan=2>1 GB
                <tr><td>slow<td>fast
                <tr><td>Short</table>""")).isEqualTo("""
                Plans

                |  | Free | Pro |
                | --- | --- | --- |
                | Export |  | yes |
                | Adverts | yes |  |
                | Support<br>by mail | a \\| b | - day<br>- night |
                | Sync | [No] | [icon: fa fa-check] |
                | Disk | 1 GB | 1 GB |
                | Disk | slow | fast |
                | Short |  |  |""");
    }

    @Test
    void shouldReadATableThatOnlyArrangesThePageCellByCell() {
        assertThat(markdownOf("<table><tr><td>Menu<td><h1>News</h1><table><tr><td>1<td>2</table></table>"))
                .isEqualTo("Menu\n\n# News\n\n|  |  |\n| --- | --- |\n| 1 | 2 |");
    }

    @Test
    void shouldKeepWhatChangesTheMeaning() {
        assertThat(markdownOf("""
                <h2><div>Steps</div></h2><ol start=3><li><p>Run <code>make</code><ul><li>twice</ul><li>Then<pre>a

                  b</pre></ol><blockquote>Was <s>$9</s>, now 10<sup>2</sup><sup> </sup> cents</blockquote>
                <p style="display: none">Unseen</p><input type=checkbox checked>Done""")).isEqualTo("""
                ## Steps

                3. Run `make`

                   - twice
                4. Then

                   ```
                   a
                  \s
                     b
                   ```

                > Was ~~$9~~, now 10^(2) cents

                [x] Done""");
    }

    @ParameterizedTest
    @CsvSource({
        "ISO-8859-1, windows-1252, “café” costs 3 €",
        "latin1, windows-1252, “café” costs 3 €",
        "us-ascii, windows-1252, it’s",
        "iso-8859-9, windows-1254, İş – 3 €",
        "gb2312, GBK, 朱镕基 與",
        "Shift_JIS, windows-31j, ①髙橋 ㈱",
        "EUC-JP, x-eucJP-Open, ①日本",
        "ks_c_5601-1987, x-windows-949, 똠방각하",
        "big5, x-windows-950, 恒碁 €",
        "koi8-r, KOI8-R, привет"
    })
    void shouldReadALabelAsBrowsersDoWhereverItStands(String label, String actual, String words) {
        Charset charset = Charset.forName(actual);
        String feed = "<?xml version='1.0' encoding='" + label + "'?><rss>" + words + "</rss>";

        assertThat(read(words.getBytes(charset), "text/html; charset=\"" + label + "\""))
                .isEqualTo(words);
        assertThat(read(
                        ("<!-- <meta charset=utf-8> --><meta charset=" + label + ">" + words).getBytes(charset),
                        "text/html"))
                .isEqualTo(words);
        assertThat(read(feed.getBytes(charset), "application/rss+xml")).isEqualTo(feed);
    }

    @ParameterizedTest
    @CsvSource({
        "UTF-8, '', text/plain",
        "windows-1252, '', text/plain",
        "UTF-8, '', text/plain; charset=unheard-of",
        "UTF-8, \uFEFF., text/plain; charset=ISO-8859-1",
        "UTF-16LE, \uFEFF., text/plain",
        "UTF-16BE, \uFEFF., text/html"
    })
    void shouldReadTextWithNoLabelOrAWrongOne(String charset, String mark, String type) {
        byte[] body = (mark.replace(".", "") + "“café” it is").getBytes(Charset.forName(charset));

        assertThat(read(body, type)).isEqualTo("“café” it is");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<ul><li>x<br>",
                "<tr><td colspan=100 rowspan=100>wide<td>",
                "<td colspan=100>cell",
                "<table><td>x"
            })
    void shouldStopSoonAfterTheLimitWhateverAPageRepeats(String part) {
        assertThat(markdownOf("<table>" + part.repeat(20_000))).hasSizeLessThan(2 * PageText.MAX_CHARACTERS);
    }

    @ParameterizedTest
    @CsvSource({
        "application/atom+xml; charset=utf-8, true",
        "application/x-ndjson, true",
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document, false"
    })
    void shouldTellTextByItsType(String type, boolean isText) {
        assertThat(PageText.isText(type)).isEqualTo(isText);
    }

    private static String markdownOf(String html) {
        return read(html.getBytes(UTF_8), "text/html");
    }

    private static String read(byte[] body, String type) {
        return PageText.read(body, type, "http://docs.example.test/").text();
    }
}
