package dev.slipway.promotion.rollout;

import static dev.slipway.promotion.Policies.policy;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutSpec.Members;
import dev.slipway.model.kinds.promotion.RolloutStatus.ErrorPattern;
import dev.slipway.model.kinds.promotion.RolloutStatus.Forecast;
import dev.slipway.promotion.RecordedPrometheus;
import dev.slipway.promotion.evidence.ObjectiveFinding;
import dev.slipway.promotion.policy.PolicyDryRun;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** From a policy's text to a verdict, or to what validate --live says, over a real Prometheus. */
class LiveQueriesTest {
  private static final String TOTAL = "requests{pod=~\"${pods}\"}";
  private static final String BAD = "requests{pod=~\"${pods}\",code=~\"5..\"}";

  private static RecordedPrometheus prometheus;

  /** Each Pod has had 1,000 requests every 10 s, for 30 minutes. */
  @BeforeAll
  static void start() throws IOException {
    prometheus = new RecordedPrometheus();
    prometheus.record(
        pod("calm-5d8f7c9b4-x2x2x", scrape -> 2)
            + pod("spiky-5d8f7c9b4-x2x2x", scrape -> scrape % 11 == 0 ? 40 : 0)
            + pod("broken-0", scrape -> 200)
            + pod("flawless-0", scrape -> 0)
            + "other{cdoe=\"1\"} 0=1\n");
  }

  @AfterAll
  static void stop() {
    prometheus.close();
  }

  @Test
  void aMisspeltMetricOrLabelIsNoDataAndNamed() {
    assertThat(judge(counted(BAD, TOTAL), "broken").reason()).isEqualTo("OverBudget");
    assertThat(judge(counted(BAD, TOTAL), "flawless").reason()).isEqualTo("WithinBudget");

    assertThat(judge(counted(BAD.replace("requests", "reqests"), TOTAL), "broken").message())
        .endsWith("Prometheus has no metric reqests");
    assertThat(judge(counted(BAD.replace("code", "cdoe"), TOTAL), "broken").message())
        .endsWith("no series of requests has the label cdoe");
    assertThat(
            List.of(
                counted(BAD.replace("code=~\"5..\"", "cdoe!=\"200\""), TOTAL),
                counted(BAD.replace("pod=~", "pod="), TOTAL),
                counted(BAD.replace("code=~", "code="), TOTAL),
                counted(BAD.replace("requests", "").replace("code", "cod"), TOTAL),
                counted(BAD, TOTAL.replace("requests", "reqests")),
                counted("{__name__=~\"reqests|erors\",pod=~\"${pods}\"}", TOTAL),
                measured("(sum(reqests{pod=~\"${pods}\"}) or vector(0)) / sum(" + TOTAL + ")"),
                measured("(sum(reqests) or vector(0)) / sum(" + TOTAL + ")")))
        .allSatisfy(
            objective -> assertThat(judge(objective, "broken").reason()).isEqualTo("UnknownName"));
  }

  @Test
  void aQueryThatCannotTellTheTracksApartIsNoData() {
    assertThat(
            List.of(
                counted("requests{code=~\"5..\"}", TOTAL),
                counted(BAD, "requests"),
                counted("requests{code=~\"${pods}\"}", TOTAL),
                counted(BAD.replace("pod=~", "pod!~"), TOTAL.replace("pod=~", "pod!~")),
                measured("sum(requests{code=~\"5..\"}) / sum(" + TOTAL + ")"),
                counted(BAD, "requests{pod=~\"${pods}|.*\"}"),
                measured("min(requests{pod=~\"${name}|.+\"}) * 0")))
        .allSatisfy(
            objective ->
                assertThat(judge(objective, "flawless").reason()).isEqualTo("NotOfTheCanary"));
  }

  @Test
  void anObjectiveMaySayThatEitherIsMeant() {
    assertThat(
            List.of(
                counted(BAD.replace("requests", "panics"), TOTAL) + ", allowAbsent: true",
                measured("min(requests) * 0") + ", allowBothTracks: true",
                counted(BAD, TOTAL.replace("\"}", "\",zone=\"\"}"))))
        .allSatisfy(
            objective -> assertThat(judge(objective, "flawless").reason()).startsWith("Within"));
  }

  @Test
  void stablesPastSaysWhetherAFlawlessCanaryMustWait() {
    Forecast steady =
        forecast(firstReading(counted(BAD, TOTAL), "flawless", "calm", prometheus.queries));
    RolloutState waiting =
        firstReading(counted(BAD, TOTAL), "flawless", "spiky", prometheus.queries);

    assertThat(steady.errors()).isEqualTo(ErrorPattern.STEADY);
    assertThat(steady.past()).isEqualTo(Duration.ofMinutes(29));
    assertThat(finding(waiting).reason()).isEqualTo("AwaitingBursts");
    assertThat(forecast(waiting).errors()).isEqualTo(ErrorPattern.BURSTY);
    assertThat(forecast(waiting).expected())
        .isBetween(Duration.ofMinutes(5), Duration.ofMinutes(30));
    assertThat(
            forecast(firstReading(counted(BAD, TOTAL), "flawless", "new", prometheus.queries))
                .errors())
        .isEqualTo(ErrorPattern.UNKNOWN);
  }

  @Test
  void aPastThatIsTooMuchIsReadInPartAndOneThatCannotBeReadIsNoPass() {
    assertThat(
            finding(
                    firstReading(
                        counted(BAD, TOTAL), "flawless", "spiky", rangesUpTo(Duration.ofHours(1))))
                .reason())
        .isEqualTo("AwaitingBursts");
    assertThat(
            finding(
                    firstReading(
                        counted(BAD, TOTAL), "flawless", "calm", rangesUpTo(Duration.ZERO)))
                .reason())
        .isEqualTo("PrometheusTimeout");
  }

  @Test
  void aDryRunTellsAFaultFromALackOfData() {
    assertThat(
            List.of(
                    counted(BAD.replace("5..", "5xx"), TOTAL),
                    counted(BAD.replace("code", "cdoe"), TOTAL),
                    measured("sum(requests{pod = \"${name}\"})"),
                    measured("sum(absent_metric{pod =~ \"${pods}\"})"),
                    measured("sum(requests{pod =~ \"${pods}\", code = \"404\"})"),
                    counted(BAD.replace("pod=~", "pod="), TOTAL),
                    measured("sum("))
                .stream()
                .map(objective -> dryRun(objective, List.of()).get(0).split(":", -1)[0]))
        .containsExactly(
            "HELD NothingBad",
            "FAIL UnknownName",
            "FAIL NotOfTheCanary",
            "FAIL UnknownName",
            "HELD EmptyResult",
            "FAIL UnknownName",
            "FAIL BadQuery");
  }

  @Test
  void aDryRunReplaysEachWorkloadOrThoseThatThePolicyHasJudged() {
    assertThat(dryRun(counted(BAD, TOTAL), List.of()))
        .satisfiesExactly(
            line ->
                assertThat(line)
                    .startsWith(
                        "HELD broken in its last 29m: 58 of 58 Rollouts would have been rejected"),
            line ->
                assertThat(line)
                    .isEqualTo(
                        "NOTE calm in its last 29m: 0 of 58 Rollouts would have been rejected, and 0 would have reached the deadline. A pass would take 30s, and at most 30s"),
            line ->
                assertThat(line)
                    .matches(
                        "NOTE spiky in its last 29m, with bursts of errors: 0 of \\d Rollouts .* take \\d+m.*"),
            line -> assertThat(line).startsWith("NOTE flawless"));
    assertThat(
            dryRun(
                measured("sum(rate(" + BAD + "[${window}]))"), List.of(spec("flawless", "broken"))))
        .singleElement()
        .asString()
        .matches(
            "HELD edge/shop/web in its last .*: (\\d+) of \\1 Rollouts would have been rejected.*");
  }

  private static List<String> dryRun(String objective, List<RolloutSpec> rollouts) {
    return PolicyDryRun.of(
            policyOf(objective), rollouts, prometheus.queries, prometheus.zero.plusSeconds(32))
        .stream()
        .map(change -> change.impact() + " " + change.detail())
        .toList();
  }

  private static ObjectiveFinding judge(String objective, String canary) {
    return finding(firstReading(objective, canary, "calm", prometheus.queries));
  }

  private static RolloutState firstReading(
      String objective, String canary, String stable, PrometheusClient queries) {
    PromotionPolicySpec policy = policyOf(objective);
    RolloutSpec spec = spec(canary, stable);
    SubjectReport subject = SubjectReport.readyAt(1, 50);
    RolloutState begun =
        RolloutDecider.decide(
            RolloutState.NEW,
            new RolloutDecider.Facts(spec, subject, policy, null, false, prometheus.zero));
    Instant now = begun.nextReading().orElseThrow();
    AnalysisRound round = new RoundReader(queries, begun, spec).read(prometheus.zero, now).join();
    return RolloutDecider.decide(
        begun, new RolloutDecider.Facts(spec, subject, policy, round, false, now));
  }

  private static PrometheusClient rangesUpTo(Duration longest) {
    return new PrometheusClient() {
      @Override
      public CompletableFuture<QueryResult> instant(String query, Instant time) {
        return prometheus.queries.instant(query, time);
      }

      @Override
      public CompletableFuture<QueryResult> range(
          String query, Instant start, Instant end, Duration step) {
        return start.plus(longest).isBefore(end)
            ? completedFuture(new QueryResult.Failed(QueryResult.Cause.TIMEOUT, "too slow"))
            : prometheus.queries.range(query, start, end, step);
      }
    };
  }

  private static ObjectiveFinding finding(RolloutState state) {
    return requireNonNull(requireNonNull(state.analysis()).finding());
  }

  private static Forecast forecast(RolloutState state) {
    return requireNonNull(state.readings().get(0).forecast());
  }

  private static RolloutSpec spec(String canary, String stable) {
    return new RolloutSpec(
        "edge",
        new RolloutSpec.Subject("Application", "shop"),
        "standard",
        "a",
        "b",
        List.of(
            new RolloutSpec.Target(
                "shop",
                "web",
                new Members(List.of(canary + "-.+"), List.of()),
                new Members(List.of(stable + "-.+"), List.of()))),
        null,
        null);
  }

  private static PromotionPolicySpec policyOf(String objective) {
    return policy("[{weight: 50}]", "{name: o, " + objective + "}", "");
  }

  private static String counted(String bad, String total) {
    return "bad: '%s', total: '%s', max: 0.01".formatted(bad, total);
  }

  private static String measured(String query) {
    return "query: '%s', max: 0.5".formatted(query);
  }

  private static String pod(String name, IntUnaryOperator errorsAt) {
    StringBuilder good = new StringBuilder("requests{pod=\"" + name + "\",code=\"200\"}");
    StringBuilder bad = new StringBuilder("requests{pod=\"" + name + "\",code=\"500\"}");
    int errors = 0;
    for (int scrape = 0; scrape < 175; scrape++) {
      errors += errorsAt.applyAsInt(scrape);
      int second = 10 * scrape - 1710;
      good.append(" " + second + "=" + (1000 * (scrape + 1) - errors));
      bad.append(" " + second + "=" + errors);
    }
    return good + "\n" + (errors == 0 ? "" : bad + "\n");
  }
}
