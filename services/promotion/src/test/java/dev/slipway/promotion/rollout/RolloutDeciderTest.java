package dev.slipway.promotion.rollout;

import static dev.slipway.promotion.Policies.policy;
import static dev.slipway.promotion.Policies.validate;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Json;
import dev.slipway.model.Obstacle;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.CanaryState.Reached;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutSpec.Members;
import dev.slipway.model.kinds.promotion.RolloutSpec.Target;
import dev.slipway.model.kinds.promotion.RolloutStatus.ErrorPattern;
import dev.slipway.model.kinds.promotion.RolloutStatus.Forecast;
import dev.slipway.model.kinds.promotion.RolloutStatus.Reading;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import dev.slipway.promotion.evidence.ErrorCount;
import dev.slipway.promotion.evidence.StableBaseline;
import dev.slipway.promotion.evidence.WindowResult;
import dev.slipway.promotion.evidence.WindowResult.Counts;
import dev.slipway.promotion.evidence.WindowResult.Measure;
import dev.slipway.promotion.notify.WebhookEvent;
import dev.slipway.promotion.query.CounterCursor;
import dev.slipway.promotion.query.ObjectiveReading;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The state goes through JSON after each decision, as if the service had been killed. */
class RolloutDeciderTest {
  private static final String ERRORS = "{name: errors, bad: b, total: t, max: 0.01}";
  private static final String LATENCY = "{name: latency, query: q, max: 0.5, failureLimit: 2}";
  private static final String ONE_STEP = "[{weight: 10}]";
  private static final WindowResult GOOD = counts(0, 1000, 0);
  private static final WindowResult BAD = counts(500, 1000, 0);
  private static final WindowResult NOTHING =
      new WindowResult.Missing(new Obstacle("EmptyResult", "empty", "-"));

  private @Nullable PromotionPolicySpec policy;
  private List<String> targets = List.of("web");
  private @Nullable Reached reached;
  private RolloutSpec.@Nullable Ended ended;
  private RolloutSpec.@Nullable Stage stage;
  private boolean approved;
  private boolean canaryServes;
  private @Nullable String staleBecause;
  private @Nullable StableBaseline past;
  private RolloutState state = RolloutState.NEW;
  private Instant now = Instant.EPOCH;

  @Test
  void eachStepNeedsItsTrafficItsDurationAndItsOwnEvidence() {
    begin("[{weight: 10, duration: 1m}, {weight: 50}]", ERRORS, "");

    assertThat(read(GOOD)).isEqualTo("Progressing AwaitingDuration");
    assertThat(read(GOOD)).isEqualTo("Progressing StepNotReached");
    assertThat(state.wanted()).isEqualTo(new Wanted(2, 50, false));
    now = now.plus(Duration.ofDays(1));
    assertThat(decide(null)).isEqualTo("Progressing StepNotReached");
    assertThat(state.nextReading()).isEmpty();

    reach();
    assertThat(read(counts(0, 10, 0))).isEqualTo("Progressing NotEnoughEvidence");
    assertThat(read(GOOD)).isEqualTo("Promoted Ready");
    assertThat(read(BAD)).isEqualTo("Promoted Ready");
  }

  @Test
  void aStagePassesOnlyOnceItsReleaseHasSpreadAndHasLasted() {
    stage = new RolloutSpec.Stage("early", Duration.ofMinutes(1), false);
    begin(ONE_STEP, ERRORS, "deadline: 1m");
    for (int reading = 0; reading < 10; reading++) {
      assertThat(read(GOOD)).startsWith("Progressing");
    }

    stage = new RolloutSpec.Stage("early", Duration.ofMinutes(1), true);
    decide(null);
    reach();
    assertThat(read(GOOD)).isEqualTo("Progressing AwaitingDuration");
    assertThat(read(GOOD)).isEqualTo("Promoted Ready");
  }

  @Test
  void aStageFailsWhileItsReleaseIsStillSpreading() {
    stage = new RolloutSpec.Stage("early", Duration.ofHours(4), false);
    begin(ONE_STEP, ERRORS, "");

    assertThat(read(BAD)).isEqualTo("RolledBack ObjectiveFailed");
  }

  @Test
  void aClearlyBadCanaryFallsAtTheFirstReading() {
    begin("[{weight: 10, duration: 10m}]", ERRORS + "," + ERRORS.replace("errors", "other"), "");

    assertThat(read(counts(45, 150, 0))).isEqualTo("RolledBack ObjectiveFailed");
    assertThat(newest().lower()).isBetween(0.01, 0.3);
    assertThat(newest().upper()).isBetween(0.3, 0.5);
  }

  @Test
  void oneFailureInTheFirstThreeRequestsIsNoVerdict() {
    begin(ONE_STEP, ERRORS, "");

    assertThat(read(counts(1, 3, 0))).isEqualTo("Progressing NotEnoughEvidence");
  }

  @Test
  void minSamplesHoldsAPassButNotAFall() {
    begin(ONE_STEP, ERRORS.replace("}", ", minSamples: 5000}"), "");

    assertThat(read(GOOD)).isEqualTo("Progressing TooFewSamples");
    assertThat(read(BAD)).isEqualTo("RolledBack ObjectiveFailed");
  }

  @Test
  void noTrafficHoldsAndIsRolledBackAtTheDeadline() {
    begin(ONE_STEP, ERRORS, "deadline: 90s");

    assertThat(read(NOTHING)).isEqualTo("Progressing EmptyResult");
    assertThat(read(counts(0, 0, 0))).isEqualTo("Progressing NoTraffic");
    assertThat(read(NOTHING)).isEqualTo("RolledBack Inconclusive");
  }

  @Test
  void onInconclusiveHoldWaitsAndKeepsJudging() {
    begin(ONE_STEP, ERRORS, "deadline: 1m, onInconclusive: hold");

    read(NOTHING);
    assertThat(read(NOTHING)).isEqualTo("Paused Inconclusive");
    assertThat(read(BAD)).isEqualTo("RolledBack ObjectiveFailed");
  }

  @Test
  void earlierPassesDoNotCarryAStepThroughAnOutageOfPrometheus() {
    begin("[{weight: 10, duration: 1m}]", ERRORS, "");
    read(GOOD);
    Instant lastSeen = analysis().readUntil();

    assertThat(read(NOTHING)).isEqualTo("Progressing EmptyResult");
    assertThat(analysis().evidenceOf(state.checks(spec()).get(0)).until()).isEqualTo(lastSeen);
  }

  @Test
  void aSuspensionDoesNotUseUpTheDeadline() {
    begin(ONE_STEP, ERRORS, "deadline: 90s");
    read(NOTHING);
    now = now.plus(Duration.ofHours(5));

    assertThat(decide(null)).isEqualTo("Progressing EmptyResult");
    assertThat(read(NOTHING)).isEqualTo("Progressing EmptyResult");
    assertThat(read(NOTHING)).isEqualTo("RolledBack Inconclusive");
  }

  @Test
  void timeThatWasNeverReadDoesNotCountTowardAStepsDuration() {
    begin("[{weight: 10, duration: 20m}]", ERRORS, "");
    read(GOOD);
    now = now.plus(Duration.ofHours(5));

    // That makes 30 s before the pause and its last 15.5 minutes, which leaves eight readings.
    for (int i = 0; i < 8; i++) {
      assertThat(read(GOOD)).isEqualTo("Progressing AwaitingDuration");
    }
    assertThat(read(GOOD)).isEqualTo("Promoted Ready");
  }

  @Test
  void aShorterDeadlineDoesNotRollBackAStepThatMeetsItsObjectives() {
    begin("[{weight: 10, duration: 90s}]", ERRORS, "");
    policy = policy(ONE_STEP, ERRORS, "deadline: 1m");

    read(GOOD);
    assertThat(read(GOOD)).isEqualTo("Progressing AwaitingDuration");
    assertThat(read(GOOD)).isEqualTo("Promoted Ready");
  }

  @Test
  void aHoldOfACanaryThatIsNotReadySaysSo() {
    begin(ONE_STEP, ERRORS, "deadline: 1m, onInconclusive: hold");
    reached = new Reached(1, 10, false);

    read(GOOD);
    assertThat(read(GOOD)).isEqualTo("Paused Inconclusive");
    assertThat(reports().report().readiness().message()).endsWith("The canary is not ready");
  }

  @Test
  void queryErrorsAndToleratedBreachesNeverPromote() {
    begin(ONE_STEP, LATENCY, "");
    WindowResult slow = new Measure(0.9, 0.1);

    assertThat(Stream.of(NOTHING, slow, NOTHING, slow, NOTHING).map(this::read))
        .allMatch(standing -> standing.startsWith("Progressing"));
    assertThat(read(new Measure(0.1, 0.1))).isEqualTo("Progressing TooFewPasses");
    assertThat(read(slow)).isEqualTo("RolledBack ObjectiveFailed");
  }

  @Test
  void aBreachThatStableSharesIsNotCounted() {
    begin(ONE_STEP, "{name: rate, query: q, min: 100, failureLimit: 0}", "");

    assertThat(read(new Measure(20, 30.0))).isEqualTo("Progressing CauseElsewhere");
    assertThat(read(new Measure(20, 99.0))).isEqualTo("RolledBack ObjectiveFailed");
  }

  @Test
  void holdsWhileStableIsAsBadAndStartsAfreshAfterwards() {
    begin(ONE_STEP, ERRORS, "");

    assertThat(read(counts(200, 1000, 0.19))).isEqualTo("Progressing CauseElsewhere");
    assertThat(reports().events("u"))
        .extracting(WebhookEvent::event)
        .containsExactly("CauseElsewhere");
    assertThat(read(GOOD)).isEqualTo("Promoted Ready");
  }

  @Test
  void aCanaryThatIsFarWorseThanABadStableFalls() {
    begin(ONE_STEP, ERRORS, "");

    assertThat(read(counts(300, 1000, 0.02))).isEqualTo("RolledBack ObjectiveFailed");
  }

  @Test
  void theOldestReadingsGoAfterThreeHours() {
    begin("[{weight: 10}, {approval: true}]", ERRORS, "deadline: 1m");
    read(GOOD);
    reach();
    for (int i = 0; i < 360; i++) {
      read(GOOD);
    }

    assertThat(state.readings().get(0).readings()).hasSize(360).allMatch(each -> each.step() == 2);
  }

  @Test
  void aCanaryThatStartsToFailDuringALongWaitForApprovalIsRolledBack() {
    begin("[{weight: 10}, {approval: true}]", ERRORS, "deadline: 1m");
    read(GOOD);
    reach();
    for (int i = 0; i < 100; i++) {
      assertThat(read(GOOD)).isEqualTo("Paused AwaitingApproval");
    }

    assertThat(state.wanted()).isEqualTo(new Wanted(2, 10, false));
    assertThat(state.readings().get(0).readings()).hasSize(101);
    assertThat(read(BAD)).isEqualTo("RolledBack ObjectiveFailed");
    assertThat(reports().report().held()).isNull();
  }

  @Test
  void anApprovalAfterAPauseWaitsForAFreshReading() {
    begin("[{weight: 10}, {approval: true}]", ERRORS, "");
    read(GOOD);
    reach();
    now = now.plus(Duration.ofHours(1));
    approved = true;

    assertThat(decide(null)).isEqualTo("Paused AwaitingApproval");
    assertThat(read(BAD)).isEqualTo("RolledBack ObjectiveFailed");
  }

  @Test
  void anApprovalThatComesFirstReadsNothingAndCoversOneStep() {
    begin("[{approval: true}, {approval: true}, {shadow: true}]", ERRORS, "");
    var first = state.approval(spec());
    assertThat(state.nextReading()).isEmpty();

    approved = true;
    decide(null);
    approved = false;
    reach();

    assertThat(state.step()).isEqualTo(2);
    assertThat(requireNonNull(reports().report().held()).digest())
        .isNotEqualTo(first.orElseThrow().digest());
  }

  @Test
  void aCanaryThatIsNotReadyDoesNotAdvance() {
    begin(ONE_STEP, ERRORS, "");
    reached = new Reached(1, 10, false);

    assertThat(read(GOOD)).isEqualTo("Progressing CanaryNotReady");
  }

  @Test
  void aStaleReportStartsNoStep() {
    staleBecause = "Application shop is suspended";
    begin(ONE_STEP, ERRORS, "");

    assertThat(decide(null)).isEqualTo("Progressing StepNotReached");
    assertThat(reports().report().readiness().message()).endsWith(staleBecause);
  }

  @Test
  void aStaleReportHoldsAGoodCanaryPastItsDeadline() {
    begin(ONE_STEP, ERRORS, "deadline: 1m");
    staleBecause = "Application shop is suspended";

    assertThat(Stream.of(GOOD, GOOD, GOOD).map(this::read))
        .containsOnly("Progressing CanaryNotReady");
    staleBecause = null;
    assertThat(read(GOOD)).isEqualTo("Promoted Ready");
  }

  @Test
  void aStaleReportDoesNotSaveABadCanary() {
    begin(ONE_STEP, ERRORS, "");
    staleBecause = "Application shop is suspended";

    readingsUntilTheEnd(BAD);
    assertThat(decide(null)).isEqualTo("RolledBack ObjectiveFailed");
  }

  @Test
  void everyTargetMustPassAndNoTargetIsNoPass() {
    targets = List.of();
    begin(ONE_STEP, ERRORS, "");
    assertThat(read(GOOD)).isEqualTo("Progressing NoTargets");

    targets = List.of("web", "api");
    assertThat(readEach(check -> check.target().name().equals("web") ? GOOD : NOTHING))
        .isEqualTo("Progressing EmptyResult");
    assertThat(newest().target()).isEqualTo("shop/api");
  }

  @Test
  void aRoundCountsOnce() {
    begin(ONE_STEP, ERRORS, "");
    AnalysisRound round = round(check -> counts(0, 100, 0));

    decide(round);
    decide(round);

    assertThat(newest().total()).isEqualTo(100);
  }

  @Test
  void newObjectivesStartTheStepAgainAndADeletedPolicyStillHolds() {
    begin("[{weight: 10, duration: 1m}]", ERRORS, "");
    read(GOOD);
    policy = policy("[{weight: 99}]", ERRORS.replace("0.01", "0.02"), "");
    decide(null);
    policy = null;

    assertThat(state.wanted().weight()).isEqualTo(10);
    assertThat(read(GOOD)).isEqualTo("Progressing AwaitingDuration");
    assertThat(newest().total()).isEqualTo(1000);
  }

  @Test
  void theOwnersWordBeatsAPassingReading() {
    assertThat(decide(null)).isEqualTo("Pending PolicyNotFound");
    begin(ONE_STEP, ERRORS, "");
    ended = new RolloutSpec.Ended(RolloutSpec.Cause.SUPERSEDED, "a new commit");

    assertThat(read(GOOD)).isEqualTo("Superseded Superseded");
  }

  @Test
  void oneBurstIsNoVerdictHoweverManyRequestsItHolds() {
    begin(ONE_STEP, ERRORS, "");

    assertThat(read(counts(5000, 100_000, 0))).isEqualTo("Progressing MayBeABurst");
    assertThat(readingsUntilTheEnd(counts(0, 100_000, 0))).isBetween(10, 60);
    assertThat(decide(null)).isEqualTo("Promoted Ready");
  }

  @Test
  void steadyErrorsOverTheBudgetFallTheSoonerTheHigherTheyAre() {
    begin(ONE_STEP, ERRORS, "");
    assertThat(readingsUntilTheEnd(counts(100, 1000, 0))).isEqualTo(3);
    assertThat(decide(null)).isEqualTo("RolledBack ObjectiveFailed");

    state = RolloutState.NEW;
    begin(ONE_STEP, ERRORS, "");
    assertThat(readingsUntilTheEnd(counts(20, 1000, 0))).isEqualTo(10);
    assertThat(decide(null)).isEqualTo("RolledBack ObjectiveFailed");
  }

  @Test
  void aBurstyServiceOutlastsTheDefaultDeadlineOnceAndSaysSo() {
    past = burstsEvery(600);
    begin("[{weight: 10}, {weight: 50}]", ERRORS, "");

    assertThat(read(GOOD)).isEqualTo("Progressing AwaitingBursts");
    String sentence =
        "Errors came in bursts in stable's last 24h; the evidence should take about 1h14m";
    assertThat(state.readings().get(0).forecast())
        .isEqualTo(
            new Forecast(
                ErrorPattern.BURSTY, Duration.ofDays(1), Duration.ofMinutes(74), sentence));
    assertThat(reports().report().readiness().message()).endsWith(sentence);
    assertThat(readingsUntilTheEnd(GOOD)).isEqualTo(147);

    reach();
    assertThat(read(GOOD)).isEqualTo("Promoted Ready");
  }

  @Test
  void aDeadlineThatIsSetIsKeptAndTheAdviceSaysThatItIsTooShort() {
    past = burstsEvery(600);
    begin(ONE_STEP, ERRORS, "deadline: 40m");
    read(GOOD);

    assertThat(reports().report().readiness().advice()).contains("The deadline comes sooner");
    assertThat(readingsUntilTheEnd(GOOD)).isEqualTo(79);
    assertThat(decide(null)).isEqualTo("RolledBack Inconclusive");
  }

  @Test
  void theDefaultDeadlineWaitsForThinTrafficButNotForTrafficThatHasStopped() {
    begin(ONE_STEP, ERRORS, "");
    assertThat(readingsUntilTheEnd(counts(0, 2, 0))).isGreaterThan(120);
    assertThat(decide(null)).isEqualTo("Promoted Ready");

    state = RolloutState.NEW;
    begin(ONE_STEP, ERRORS, "");
    read(counts(0, 2, 0));
    assertThat(readingsUntilTheEnd(counts(0, 0, 0))).isEqualTo(60);
    assertThat(decide(null)).isEqualTo("RolledBack Inconclusive");
  }

  @Test
  void aBurstThatBothTracksShareIsNoOutageIfStableAlwaysHasThem() {
    past = burstsEvery(180);
    begin(ONE_STEP, ERRORS, "");

    assertThat(read(counts(50, 1000, 0.05))).isEqualTo("Progressing MayBeABurst");
  }

  @Test
  void aBurstFarHigherThanStablesIsNotForgivenForLackOfRequests() {
    begin(ONE_STEP, ERRORS, "");

    assertThat(read(new Counts(new ErrorCount(16, 150), new ErrorCount(4, 150))))
        .isEqualTo("Progressing MayBeABurst");
  }

  @Test
  void byDefaultOutliersNeverAddUpButALastingBreachFalls() {
    begin("[{weight: 10, duration: 30m}]", "{name: latency, query: q, max: 0.5}", "");
    WindowResult slow = new Measure(9, 0.1);
    WindowResult quick = new Measure(0.1, 0.1);

    for (int i = 0; i < 10; i++) {
      assertThat(Stream.of(slow, quick, quick).map(this::read))
          .containsExactly(
              "Progressing Breach", "Progressing TooFewPasses", "Progressing AwaitingDuration");
    }
    assertThat(readingsUntilTheEnd(slow)).isEqualTo(5);
    assertThat(decide(null)).isEqualTo("RolledBack ObjectiveFailed");
  }

  @Test
  void anOutlierJustBeforeTheDefaultDeadlineIsMadeUpFor() {
    begin("[{weight: 10, duration: 30m}]", "{name: latency, query: q, max: 0.5}", "");
    WindowResult quick = new Measure(0.1, 0.1);
    for (int i = 0; i < 59; i++) {
      read(quick);
    }

    assertThat(read(new Measure(9, 0.1))).isEqualTo("Progressing Breach");
    readingsUntilTheEnd(quick);
    assertThat(decide(null)).isEqualTo("Promoted Ready");
  }

  @Test
  void aPassIsNotPromotedUntilStableRunsIt() {
    canaryServes = true;
    begin(ONE_STEP, ERRORS, "");

    assertThat(read(GOOD)).isEqualTo("Promoting AwaitingStable");
    assertThat(reports().events("u")).isEmpty();
    canaryServes = false;
    assertThat(decide(null)).isEqualTo("Promoted Ready");
    assertThat(reports().events("u")).extracting(WebhookEvent::event).containsExactly("Promoted");
  }

  @Test
  void aPassThatIsSupersededOrNeverArrivesEndsAsThat() {
    begin(ONE_STEP, ERRORS, "");
    read(GOOD);
    RolloutState passed = state;

    ended = new RolloutSpec.Ended(RolloutSpec.Cause.SUPERSEDED, "a new commit");
    assertThat(decide(null)).isEqualTo("Superseded Superseded");
    state = passed;
    ended = new RolloutSpec.Ended(RolloutSpec.Cause.FAILED, "no Pod starts");
    assertThat(decide(null)).isEqualTo("RolledBack CanaryFailed");
    canaryServes = true;
    assertThat(reports().report().readiness().message())
        .endsWith("Its canary still serves, until stable does again");
  }

  @Test
  void aRolloutThatTheFirstReleaseStoredGoesOnWithItsCounts() {
    policy = policy(ONE_STEP, ERRORS, "");
    String tally = "{'canary': {'bad': 0.0, 'total': %s}, 'stable': {'bad': 0.0, 'total': 0.0}}";
    String stored =
        """
        {'policy': %s, 'steps': [{'weight': 10, 'shadow': false, 'approval': false}], 'step': 1,
         'trial': {'startedAt': '1970-01-01T00:00:00Z', 'readUntil': '1970-01-01T00:00:30Z',
           'judgedAt': '1970-01-01T00:00:32Z', 'unwatched': '0s', 'unread': '0s',
           'evidence': {'errors of shop/web': {'until': '1970-01-01T00:00:30Z', 'step': %s, 'recent': %s,
             'elsewhere': false, 'passes': 0, 'breaches': 0}}},
         'readings': [{'name': 'errors', 'max': 0.01}]}
        """
            .formatted(Json.text(policy), tally.formatted(200), tally.formatted(0));
    state = Json.read(stored.replace('\'', '"'), RolloutState.class);
    reached = new Reached(1, 10, true);

    assertThat(read(counts(0, 200, 0))).isEqualTo("Promoted Ready");
    assertThat(newest().total()).isEqualTo(400);
  }

  @Test
  void aFixedRangeIsRefused() {
    assertThat(validate(ONE_STEP, "{name: l, query: 'rate(x[5m])', max: 1}", "").violations())
        .extracting(Violation::message)
        .singleElement()
        .asString()
        .contains("[${window}]");
  }

  private void begin(String steps, String objectives, String more) {
    policy = policy(steps, objectives, more);
    decide(null);
    reach();
  }

  private void reach() {
    reached = new Reached(state.step(), state.wanted().weight(), true);
    decide(null);
  }

  /** Reads the same until the step or the Rollout is over. */
  private int readingsUntilTheEnd(WindowResult seen) {
    int count = 0;
    for (; count < 1000 && state.nextReading().isPresent(); count++) {
      read(seen);
    }
    return count;
  }

  private static StableBaseline burstsEvery(int seconds) {
    return new StableBaseline(Instant.EPOCH, Duration.ofDays(1), 0, seconds);
  }

  private String read(WindowResult seen) {
    return readEach(check -> seen);
  }

  private String readEach(Function<ObjectiveCheck, WindowResult> seen) {
    return decide(round(seen));
  }

  private AnalysisRound round(Function<ObjectiveCheck, WindowResult> seen) {
    now = state.nextReading().filter(now::isBefore).orElse(now);
    return new AnalysisRound(
        analysis().readUntil(),
        now.minusSeconds(2),
        state.checks(spec()).stream()
            .collect(
                toMap(
                    check -> check,
                    check -> new ObjectiveReading(seen.apply(check), CounterCursor.NONE, past))));
  }

  /** Returns the phase and the reason. */
  private String decide(@Nullable AnalysisRound round) {
    RolloutState next =
        RolloutDecider.decide(
            state, new RolloutDecider.Facts(spec(), subject(), policy, round, approved, now));
    state = Json.read(Json.text(next), RolloutState.class);
    Report report = reports().report();
    return report.phase() + " " + report.readiness().reason();
  }

  private RolloutReports reports() {
    return new RolloutReports(Kinds.ROLLOUT.key("default", "shop-1"), spec(), subject(), state);
  }

  private StepAnalysis analysis() {
    return requireNonNull(state.analysis());
  }

  private Reading newest() {
    List<Reading> readings = state.readings().get(0).readings();
    return readings.get(readings.size() - 1);
  }

  private RolloutSpec spec() {
    Members none = new Members(List.of(), List.of());
    return new RolloutSpec(
        "edge",
        new RolloutSpec.Subject("Application", "shop"),
        "standard",
        "a",
        "b",
        targets.stream().map(name -> new Target("shop", name, none, none)).toList(),
        ended,
        stage);
  }

  private SubjectReport subject() {
    return new SubjectReport(new CanaryState(reached, null, canaryServes), staleBecause);
  }

  private static WindowResult counts(int bad, int total, double stableShare) {
    return new Counts(new ErrorCount(bad, total), new ErrorCount(stableShare * 9000, 9000));
  }
}
