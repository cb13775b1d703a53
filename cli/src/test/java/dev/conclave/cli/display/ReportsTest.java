package dev.conclave.cli.display;

import static dev.conclave.cli.display.Samples.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.client.Run;
import dev.conclave.client.ServerStatus;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportsTest {
    private static final Run VOTED = Run.from(json("""
            {'id':'r1','status':'succeeded','task':'Add it\\nup','started_by':'admin','metadata':{'team':'shop'},
             'created_at':'2026-01-02T03:04:05Z','finished_at':'2026-01-02T03:04:07.250Z','cost_usd':0.41,
             'denied_hosts':['cdn.example.test'],
             'agents':[
               {'name':'a-1','status':'succeeded','answer':'42','duration_ms':900,'cost_usd':0.41,'tokens':{'input':1200}},
               {'name':'a-2','status':'failed','attempt':2,'failure':{'kind':'exit_code','message':'Exit 3:\\n\\u001b[2Jboom'}},
               {'name':'a-3','status':'failed','failure':{'kind':'exit_code','message':'Exit 3:\\n\\u001b[2Jboom'}}],
             'result':{'strategy':'voting','final_answer':'42\\n\\nexactly','winner':'a-1','confidence':67,
               'consensus_level':'moderate','summary':'Most agree.','dissenting_views':['41\\nor so'],
               'agent_count':3,'answered':1}}"""));

    @Test
    void shouldReportAResult() {
        assertThat(String.join("\n", RunReport.result(VOTED, Style.PLAIN))).isEqualTo("""
                Answer
                  42

                  exactly

                Consensus
                  moderate · confidence 67% · 1 of 3 answered · voting, won by a-1
                  Most agree.

                Dissent
                  • 41
                    or so

                Agents
                  AGENT  STATUS              TIME   TOKENS  COST   ANSWER
                  a-1    succeeded           900ms  1,200   $0.41  42
                  a-2    failed (attempt 2)
                  a-3    failed

                Failures
                  a-2, a-3: exit_code
                    Exit 3:
                    boom

                Denied hosts
                  cdn.example.test

                Run r1 succeeded in 2.2s · $0.41""");
    }

    @Test
    void shouldLayOutTheSameInColour() {
        List<String> coloured = RunReport.whole(VOTED, List.of(), Style.COLOURED);

        assertThat(coloured).contains("\033[1mAnswer\033[0m", "  Add it up", "  team=shop");
        assertThat(coloured.stream().map(SafeText::block).toList())
                .isEqualTo(RunReport.whole(VOTED, List.of(), Style.PLAIN));
    }

    @Test
    void shouldGiveEveryAnswerWhenNoneWasChosen() {
        Run run = Run.from(json("""
                        {'id':'r1','status':'succeeded','cost_complete':false,'result':{'strategy':'none'},
                         'agents':[{'name':'a','answer':'one'},{'name':'b','answer':'two'}]}""")
                .with(
                        "denied_hosts",
                        IntStream.range(0, 25).mapToObj(n -> "h" + n).toList()));

        assertThat(RunReport.result(run, Style.PLAIN))
                .startsWith("Answer of a", "  one", "", "Answer of b", "  two")
                .contains("  and 5 more; --json lists them all")
                .endsWith("Run r1 succeeded · $0.00+ (a model has no price)");
    }

    @Test
    void shouldListRuns() {
        assertThat(RunList.lines(List.of(VOTED), Samples.START.plusSeconds(7_300), Style.PLAIN))
                .containsExactly(
                        "RUN  STATUS     CREATED  TIME  AGENTS  COST   TASK",
                        "r1   succeeded  2h ago   2.2s  1/3     $0.41  Add it up");
    }

    @Test
    void shouldReportStatus() {
        var status = ServerStatus.from(json("""
                {'healthy':false,'problems':['No gateway'],'active_runs':1,'frozen':[{'profile':'ci','actor':'admin'}],
                 'services':[{'service':'run-api'}],
                 'managers':[{'node':'n','slots':4,'attempts':[{'run_id':'r1','agent':'a','attempt':1}],
                   'backends':[{'alias':'bubblewrap','ready':true,'detail':'0.8','unenforced':['cpus']}]}]}"""));

        assertThat(String.join("\n", StatusReport.lines(status, "here", Style.PLAIN)))
                .isEqualTo("""
                The server is unhealthy at here
                  ✗ No gateway
                Profile ci is frozen, by admin.

                Active runs  1
                Sandboxes    1 of 4 slots
                Managers     n
                Providers    none
                Services     run-api

                BACKEND     STATE  DETAIL
                bubblewrap  ready  0.8 (not strictly enforced: cpus)

                RUN  AGENT  ATTEMPT
                r1   a      1""");
    }

    @ParameterizedTest
    @CsvSource({"0,$0.00", "0.00001,<$0.0001", "0.01234,$0.0123", "0.5,$0.50", "12.345,$12.35", "100,$100.00"})
    void shouldShowMoney(BigDecimal usd, String shown) {
        assertThat(Figures.money(usd)).isEqualTo(shown);
    }

    @ParameterizedTest
    @CsvSource({"-5,0ms,0s ago", "59999,59.9s,59s ago", "65000,1m05s,1m ago", "180000000,50h00m,2d ago"})
    void shouldShowTime(long millis, String duration, String ago) {
        assertThat(Figures.duration(Duration.ofMillis(millis))).isEqualTo(duration);
        assertThat(Figures.ago(Samples.START, Samples.START.plusMillis(millis))).isEqualTo(ago);
    }

    @Test
    void shouldColourOnlyATerminalThatWantsIt() {
        assertThat(Style.of(true, Map.of("NO_COLOR", ""))).isEqualTo(Style.COLOURED);
        assertThat(Style.of(true, Map.of("NO_COLOR", "1"))).isEqualTo(Style.PLAIN);
        assertThat(Style.of(false, Map.of())).isEqualTo(Style.PLAIN);
    }
}
