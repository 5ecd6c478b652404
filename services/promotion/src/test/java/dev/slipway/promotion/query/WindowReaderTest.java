package dev.slipway.promotion.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.RolloutSpec.Members;
import dev.slipway.model.kinds.promotion.RolloutSpec.Target;
import dev.slipway.promotion.RecordedPrometheus;
import dev.slipway.promotion.evidence.ErrorCount;
import dev.slipway.promotion.evidence.WindowResult;
import dev.slipway.promotion.evidence.WindowResult.Counts;
import dev.slipway.promotion.evidence.WindowResult.Measure;
import dev.slipway.promotion.evidence.WindowResult.Missing;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Reads a real Prometheus, which has scraped samples with times of their own. */
class WindowReaderTest {
  /** Each line is a series, then second=value from the start of the step. */
  private static final String SAMPLES =
      """
      steady{pod="canary",code="200"} -15=0 -5=1000 5=2000 15=2010 25=2020 35=2030 45=2040 55=2050
      steady{pod="stable",code="200"} 5=0 15=100 25=200
      born{pod="canary",code="200"} -5=0 5=10 15=20 25=30
      born{pod="canary",code="500"} 15=7 25=9
      born{pod="stable",code="200"} -40=0
      early{pod="canary",code="200"} -5=0 5=1000 15=2000
      early{pod="canary",code="500"} 5=19 15=20
      found{pod="canary",code="200"} 405=5000 415=5010
      up{since="then"} 500=1
      first{pod="canary",code="200"} 605=4 615=6
      reset{pod="canary",code="200"} -5=400 5=500 15=3 25=13
      dip{pod="canary",code="200"} 1=90000 10=90100 20=90080 30=90090 40=90095 50=90150
      dip{pod="canary",code="500"} 1=7 10=7 20=6 30=7 40=6 50=7
      back{pod="stable",code="200"} -40=0
      back{pod="canary",code="200"} -600=5000 15=9000 25=9010
      idle{pod="canary",code="200"} -5=4 5=4 25=4
      odd{pod="canary",code="200"} 5=1 25=NaN
      gauge{pod="canary"} -5=1 25=2
      gauge{pod="stable"} -5=1 25=3
      dotted{node="a.b"} 25=1
      dotted{node="axb"} 25=10
      """;

  private static RecordedPrometheus prometheus;

  @BeforeAll
  static void start() throws IOException {
    prometheus = new RecordedPrometheus();
    prometheus.record(SAMPLES);
  }

  @AfterAll
  static void stop() {
    prometheus.close();
  }

  @Test
  void windowsNeitherReachBackBeforeTheStepNorOverlapAndAnEmptyBadIsZero() {
    assertThat(observe(counted("steady"), 0, 25))
        .isEqualTo(new Counts(new ErrorCount(0, 20), new ErrorCount(0, 200)));
    assertThat(canary("steady", 25, 55)).isEqualTo(new ErrorCount(0, 30));
    assertThat(canary("steady", 0, 55)).isEqualTo(new ErrorCount(0, 50));
  }

  @Test
  void aNewSeriesStartsAtZero() {
    assertThat(canary("born", 0, 30)).isEqualTo(new ErrorCount(9, 29));
    assertThat(canary("first", 600, 630)).isEqualTo(new ErrorCount(0, 6));
  }

  @Test
  void errorsOfAScrapeWhoseRequestsAreNotCountedAreLeftOutToo() {
    assertThat(canary("early", 0, 10)).isEqualTo(ErrorCount.NONE);
    assertThat(canary("early", 0, 20)).isEqualTo(new ErrorCount(1, 1001));
  }

  @Test
  void aPrometheusThatHasLostItsDataLendsNoOldCountsToTheCanary() {
    assertThat(canary("found", 400, 430)).isEqualTo(new ErrorCount(0, 10));
  }

  @Test
  void aResetLosesNothingThatWasScraped() {
    assertThat(canary("reset", 0, 30)).isEqualTo(new ErrorCount(0, 13));
  }

  @Test
  void aCounterThatDipsAsReplicasSwitchHasNotIncreased() {
    ObjectiveReading first = read(counted("dip"), 5, 30, CounterCursor.NONE);

    assertThat(first.seen()).isEqualTo(new Counts(new ErrorCount(0, 100), ErrorCount.NONE));
    assertThat(read(counted("dip"), 30, 60, first.cursor()).seen())
        .isEqualTo(new Counts(new ErrorCount(0, 50), ErrorCount.NONE));
  }

  @Test
  void aSampleOrAWholeSeriesThatArrivesLateIsCountedOnceInTheNextWindow() {
    prometheus.record(
        """
        late{pod="canary",code="200"} -5=0 5=0 15=100
        late{pod="canary",code="500"} -5=0 5=0 15=1
        late{pod="stable",code="200"} -40=0
        """);
    ObjectiveReading first = read(counted("late"), 0, 30, CounterCursor.NONE);
    prometheus.record(
        """
        late{pod="canary",code="200"} 28=200 45=300 75=400
        late{pod="canary",code="500"} 28=21 45=21 75=21
        late{pod="canary",code="503"} 28=5 45=6 75=6
        """);
    ObjectiveReading second = read(counted("late"), 30, 60, first.cursor());
    ObjectiveReading third = read(counted("late"), 60, 90, second.cursor());

    assertThat(List.of(first, second, third))
        .extracting(readout -> ((Counts) readout.seen()).canary())
        .containsExactly(new ErrorCount(1, 101), new ErrorCount(26, 226), new ErrorCount(0, 100));
  }

  @Test
  void anOldSeriesThatComesBackIsNotTakenForNew() {
    assertThat(canary("back", 0, 30)).isEqualTo(new ErrorCount(0, 10));
  }

  @Test
  void countersThatStandStillCountNothing() {
    assertThat(canary("idle", 0, 30)).isEqualTo(ErrorCount.NONE);
  }

  @Test
  void stableIsComparedOnlyIfTheQueryTellsTheTracksApart() {
    assertThat(observe(measured("gauge{pod=~'${pods}'}"), 0, 30)).isEqualTo(new Measure(2, 3.0));
    assertThat(observe(measured("sum(gauge)"), 0, 30)).isEqualTo(new Measure(5, null));
  }

  @Test
  void aMeasuredWindowCoversItselfAloneAndANodesNameIsNoPattern() {
    assertThat(observe(measured("min(min_over_time(gauge{pod='canary'}[${window}]))"), 0, 30))
        .isEqualTo(new Measure(2, null));
    assertThat(observe(measured("sum(dotted{node=~'${nodes}'})"), 0, 30))
        .isEqualTo(new Measure(1, null));
  }

  @Test
  void eachKindOfMissingOrOddDataIsNamed() {
    assertThat(reason(counted("absent"), 0, 30)).isEqualTo("EmptyResult");
    assertThat(reason(counted("odd"), 0, 30)).isEqualTo("NotANumber");
    assertThat(reason(counted("steady"), 0, 120)).isEqualTo("StaleData");
    assertThat(reason(measured("absent_metric"), 0, 30)).isEqualTo("EmptyResult");
    assertThat(reason(measured("0 / 0"), 0, 30)).isEqualTo("NotANumber");
    assertThat(reason(measured("-1 / 0"), 0, 30)).isEqualTo("Infinite");
    assertThat(reason(measured("gauge"), 0, 30)).isEqualTo("SeveralSeries");
    assertThat(reason(measured("sum("), 0, 30)).isEqualTo("BadQuery");
    assertThat(reason(measured("gauge{pod='canary'}"), 30, 60)).isEqualTo("StaleData");
    assertThat(reason(measured("sum(nil{a='b'}) or vector(0)"), 0, 30)).isEqualTo("StaleData");
    assertThat(reason(measured("gauge{n='${namespace}'}"), 0, 30)).isEqualTo("NoValue");
  }

  @Test
  void whatAStoppedPrometheusHeldIsReadOnceItIsBack() {
    prometheus.server.stop();
    try {
      assertThat(reason(counted("born"), 0, 30)).isEqualTo("PrometheusUnreachable");
    } finally {
      prometheus.server.resume();
    }
    assertThat(canary("born", 0, 30)).isEqualTo(new ErrorCount(9, 29));
  }

  private static ErrorCount canary(String metric, int from, int to) {
    WindowResult seen = observe(counted(metric), from, to);
    assertThat(seen).isInstanceOf(Counts.class);
    return ((Counts) seen).canary();
  }

  private static String reason(Objective objective, int from, int to) {
    WindowResult seen = observe(objective, from, to);
    return seen instanceof Missing missing ? missing.why().reason() : seen.toString();
  }

  private static WindowResult observe(Objective objective, int from, int to) {
    return read(objective, from, to, CounterCursor.NONE).seen();
  }

  private static ObjectiveReading read(
      Objective objective, int from, int to, CounterCursor cursor) {
    Instant step = prometheus.zero;
    Target target =
        new Target(
            null,
            "web",
            new Members(List.of("canary"), List.of("a.b")),
            new Members(List.of("stable"), List.of()));
    QueryWindow window =
        new QueryWindow(
            step.plusSeconds(from),
            step.plusSeconds(to),
            step,
            step.minusSeconds(20),
            Duration.ofSeconds(30));
    return new WindowReader(prometheus.queries, window, cursor)
        .observe(
            objective, QueryVariables.canary("edge", target), QueryVariables.stable("edge", target))
        .join();
  }

  private static Objective counted(String metric) {
    String pods = metric + "{pod=~\"${pods}\"";
    return new Objective(
        "o", pods + ",code=~\"5..\"}", pods + "}", null, null, 0.01, null, null, null, null);
  }

  private static Objective measured(String query) {
    return new Objective("o", null, null, query, null, 1.0, null, null, null, null);
  }
}
