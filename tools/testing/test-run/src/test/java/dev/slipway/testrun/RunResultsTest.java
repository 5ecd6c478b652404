package dev.slipway.testrun;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.RunResults;
import dev.slipway.model.Action;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcome.Change;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ExternalClusterSpec;
import dev.slipway.model.kinds.cluster.ExternalClusterStatus;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Which results a controller's runs publish. */
class RunResultsTest {
  private static final ApplyRef WEB = ApplyRef.of("Service", "shop/web");
  private static final ApplyRef DB = ApplyRef.of("Service", "shop/db");

  private final TestRun<ExternalClusterSpec, ExternalClusterStatus, Void> runs =
      TestRun.of(Kinds.EXTERNAL_CLUSTER, Void.class, "edge", spec("one"));

  @Test
  void aRunThatWroteNothingIsNewsOnlyOnceForEachGeneration() {
    assertThat(run(web(Change.UNCHANGED))).hasSize(1);
    assertThat(run(web(Change.UNCHANGED))).isEmpty();

    runs.edit(spec("two"));
    runs.run(run -> Report.ready("Waiting", "a run with no result"));
    assertThat(run(web(Change.UNCHANGED))).hasSize(1);
  }

  @Test
  void eachWriteIsNewsAndStaysTheNewestResult() {
    assertThat(run(web(Change.UPDATED))).hasSize(1);
    assertThat(run(web(Change.UPDATED))).hasSize(1);
    assertThat(run(web(Change.UNCHANGED))).isEmpty();
  }

  @Test
  void aSyncIsAlwaysAnswered() {
    run(web(Change.CREATED));
    runs.ask(Action.Verb.SYNC);

    assertThat(run(web(Change.UNCHANGED))).extracting(ApplyResult::trigger).containsExactly("sync");
  }

  @Test
  void aFailureIsNewsWhenItBeginsChangesOrEnds() {
    run(web(Change.CREATED));

    assertThat(run(result -> result.failed(WEB, "refused", true))).hasSize(1);
    assertThat(run(result -> result.failed(WEB, "refused", true))).isEmpty();
    assertThat(run(result -> result.failed(WEB, "timed out", true))).hasSize(1);
    assertThat(run(web(Change.UNCHANGED))).hasSize(1);
  }

  @Test
  void anExpectedItemThatIsNotReachedIsListedButIsNoNews() {
    assertThat(run(result -> result.expect(WEB)).get(0).notAttempted())
        .extracting(Outcome::ref)
        .containsExactly(WEB);
    assertThat(run(result -> result.expect(DB))).isEmpty();
  }

  @Test
  void anItemThatIsNotNeededIsNoNews() {
    run(web(Change.CREATED));
    assertThat(run(result -> result.notNeeded(WEB, "it has run"))).isEmpty();
  }

  @Test
  void aResultOfOnlyWritesAnswersNoSyncAndLeavesTheNewsToALaterOne() {
    runs.ask(Action.Verb.SYNC);
    assertThat(run(web(Change.UNCHANGED).andThen(ResultRecorder::publishOnlyWrites))).isEmpty();
    assertThat(run(web(Change.UPDATED).andThen(ResultRecorder::publishOnlyWrites))).hasSize(1);
    assertThat(run(web(Change.UNCHANGED))).hasSize(1);
  }

  @Test
  void outcomesComeInPlanOrderAndUnchangedHidesNoWrite() {
    runs.run(
        run -> {
          ResultRecorder result = run.plan(List.of(WEB, DB));
          result.applied(DB, Change.CREATED, null);
          result.applied(WEB, Change.UPDATED, null);
          result.applied(WEB, Change.UNCHANGED, null);
          return Report.ready("Synced", "done");
        });

    assertThat(runs.takeResults().get(0).applied())
        .containsExactly(
            Outcome.Applied.of(WEB, Change.UPDATED, null),
            Outcome.Applied.of(DB, Change.CREATED, null));
  }

  @Test
  void theDigestOfAnOlderReleaseCausesNoResult() {
    run(web(Change.CREATED));
    runs.run(
        run -> {
          ResultRecorder result = new ResultRecorder(List.of());
          web(Change.UNCHANGED).accept(result);
          Report report = Report.ready("Synced", "done");
          assertThat(
                  RunResults.close(run, List.of(result), report, "wrote", "takeover", Instant.now())
                      .toPublish())
              .isEmpty();
          return report;
        });
  }

  private List<ApplyResult> run(Consumer<ResultRecorder> work) {
    runs.run(
        run -> {
          work.accept(run.plan(List.of()));
          return Report.ready("Synced", "done");
        });
    return runs.takeResults();
  }

  private static Consumer<ResultRecorder> web(Change change) {
    return result -> result.applied(WEB, change, null);
  }

  private static ExternalClusterSpec spec(String secret) {
    return new ExternalClusterSpec(new SecretKeyRef(secret, "kubeconfig"), null, null, List.of());
  }
}
