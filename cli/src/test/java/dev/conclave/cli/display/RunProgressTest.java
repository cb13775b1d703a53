package dev.conclave.cli.display;

import static dev.conclave.cli.display.Samples.event;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.client.Event;
import dev.conclave.client.Run;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.ZoneOffset;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RunProgressTest {
    private static final String DENIED = "'egress':{'host':'x.test','port':443,'decision':'denied','reason':'no rule'}";
    private static final String SAID = "'message':{'kind':'text','content':'one\\n\\u001b[31mtwo'}";
    private static final String SUCCEEDED = "'agent_finished':{'status':'succeeded'}";

    private final RunProgress progress = new RunProgress(Samples.running(), Style.PLAIN);

    @Test
    void shouldShowWhatMattersAndEachDenialOnce() {
        Stream<Event> events = Stream.of(
                event(0, null, "run.accepted", "'run_accepted':{'agents':['a','bee']}"),
                event(0, "a", "notice", "'notice':{'level':'warning','text':'No engine'}"),
                event(1, "a", "agent.started", "'agent_started':{'driver':'command','backend':'docker'}"),
                event(1, "bee", "agent.started", "'agent_started':{'driver':'builtin','model':'m'}"),
                event(2, "a", "message", SAID),
                event(2, "a", "message", "'message':{'kind':'thinking','content':'hm'}"),
                event(3, "a", "message", "'message':{'kind':'tool_call','tool':{'name':'shell','command':'ls'}}"),
                event(4, "a", "egress", DENIED),
                event(4, "a", "egress", DENIED),
                event(5, "a", "model.completed", "'model':{'status':200,'cost_usd':0.25}"),
                event(5, "bee", "model.completed", "'model':{'name':'m','status':529}"),
                event(6, null, "weather", ""),
                event(65, "a", "agent.finished", SUCCEEDED));

        assertThat(events.flatMap(event -> progress.onEvent(event).stream()))
                .containsExactly(
                        " 0:00     • run r1 accepted, with 2 agents",
                        " 0:00 a   ! No engine",
                        " 0:01 a   • started in docker · command",
                        " 0:01 bee • started · builtin · m",
                        " 0:02 a   │ one two",
                        " 0:03 a   → shell: ls",
                        " 0:04 a   ⊘ denied x.test:443: no rule",
                        " 0:05 bee ! model m answered 529",
                        " 1:05 a   ✓ succeeded · $0.25");
        assertThat(progress.summary()).isEqualTo("1 running · 1 of 2 done · $0.25+");
    }

    @Test
    void shouldShowTheEndOfTheBaseChecksOutputAndNoAgentsAnswer() {
        var watched = new RunProgress(
                Run.from(Samples.json("{'id':'r1','agents':[{'name':'a'}],'synthesis_agents':[{'name':'setup'}]}")),
                Style.PLAIN);
        String ended = "'agent_finished':{'status':'succeeded','answer':'The check fails." + "\\nearly".repeat(40)
                + "\\n\\nnpm error Missing script'}";

        assertThat(watched.onEvent(event(1, "setup", "agent.finished", ended)))
                .hasSize(13)
                .element(11)
                .asString()
                .endsWith("setup ┊ npm error Missing script");
        assertThat(watched.onEvent(event(2, "a", "agent.finished", ended))).hasSize(1);
    }

    @Test
    void shouldShowAWorkersNoteOnceForTheWholePanel() {
        String note = "'message':{'kind':'stderr','content':'conclave: Hooks were left out.'}";

        assertThat(progress.onEvent(event(1, "a", "message", note)))
                .containsExactly(" 0:01 a   │ conclave: Hooks were left out.");
        assertThat(progress.onEvent(event(1, "bee", "message", note))).isEmpty();
    }

    @Test
    void shouldBoundAFloodAndHideNothingElse() {
        Event said = event(1, "a", "message", SAID);

        assertThat(IntStream.range(0, 10_000)
                        .map(_ -> progress.onEvent(said).size())
                        .sum())
                .isEqualTo(LineAllowance.BURST);
        assertThat(progress.onEvent(event(1, "bee", "message", SAID))).hasSize(1);
        assertThat(progress.onEvent(event(1, "a", "egress", DENIED))).hasSize(1);
        assertThat(progress.onEvent(event(1, "a", "agent.finished", SUCCEEDED)))
                .containsExactly(" 0:01 a   ┊ 9,970 more lines in: conclave logs r1", " 0:01 a   ✓ succeeded");
        assertThat(progress.onEvent(event(2, "a", "message", SAID))).hasSize(1);
    }

    @Test
    void shouldKeepTotalsUnderTheLinesOnATerminalAndRemoveThemAtTheEnd() {
        var screen = new StringWriter();
        var display = LiveDisplay.open(new PrintWriter(screen), Samples.running(), Style.PLAIN, true);

        display.onEvent(event(2, "a", "message", SAID));
        display.close();
        display.warn("too late");

        assertThat(screen.toString())
                .contains("\r\033[K 0:02 a   │ one two\n", "0 running · 0 of 2 done · $0.00")
                .endsWith("\r\033[K\n");
    }

    @Test
    void shouldTranscribeEverythingInFull() {
        var transcript = new EventTranscript(Samples.running(), ZoneOffset.UTC, Style.PLAIN);
        Stream<Event> events = Stream.of(
                event(0, "a", "message", SAID),
                event(0, "a", "message", """
                        'message':{'kind':'tool_result','content':'big','truncated':true,'tool':{'failed':true},
                          'artifacts':[{'sha256':'ab'}]}"""),
                event(0, "a", "egress.closed", "'egress':{'host':'y.test','port':80,'bytes_in':2000,'bytes_out':1}"),
                event(0, "a", "model.requested", "'model':{'name':'m','decision':'denied','reason':'budget'}"),
                event(0, "a", "tool", "'tool':{'name':'api','target':'GET /','phase':'outcome','reason':'cut'}"),
                event(0, "a", "control", "'control':{'action':'revoke','actor':'admin'}"),
                event(0, "a", "agent.finished", """
                        'agent_finished':{'status':'failed','failure':{'kind':'revoked','message':'x\\ny'}}"""),
                event(0, null, "synthesis.completed", "'synthesis_completed':{'judges':[{}]}"),
                event(
                        0,
                        null,
                        "git",
                        "'git':{'operation':'push','repository':'a/b','refs':[{'name':'refs/heads/x','new_commit':'0123456789abcdef'}]}"),
                event(0, null, "later", "'later':{'ref':'main'}"));

        assertThat(events.flatMap(event -> transcript.lines(event).stream()))
                .containsExactly(
                        "03:04:05.000 a   │ one",
                        "03:04:05.000 a   │ two",
                        "03:04:05.000 a   ┊ tool error: big",
                        "03:04:05.000 a   ┊ [truncated; artifact ab]",
                        "03:04:05.000 a   ┊ closed y.test:80, 2,000 bytes in and 1 out",
                        "03:04:05.000 a   ⊘ denied model m: budget",
                        "03:04:05.000 a   ┊ api GET /: cut",
                        "03:04:05.000 a   ! revoke by admin",
                        "03:04:05.000 a   ✗ failed: revoked: x",
                        "03:04:05.000 a   ┊ y",
                        "03:04:05.000     ┊ synthesis asks for 1 more agent",
                        "03:04:05.000     ┊ allowed git push a/b refs/heads/x 0123456789",
                        "03:04:05.000     ┊ later {\"ref\":\"main\"}");
    }
}
