package dev.slipway.promotion.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.CommonReason;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.RolloutObservation;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.testrun.TestResources;
import dev.slipway.testrun.TestRun;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which statuses of an Application its Rollout believes. */
class SubjectReportTest {
  private static final RolloutSpec SPEC =
      new RolloutSpec(
          "edge",
          new RolloutSpec.Subject("Application", "shop"),
          "standard",
          "a",
          "b",
          List.of(),
          null,
          null);
  private static final CanaryState READY =
      new CanaryState(new CanaryState.Reached(1, 25, true), null, true);

  private final TestRun<RolloutSpec, RolloutStatus, Void> rollout =
      TestRun.of(Kinds.ROLLOUT, Void.class, "shop-1", SPEC);
  private final TestResources resources = rollout.resources();

  @BeforeEach
  void reportAReadyCanary() {
    applyShop("shop");
    shopReports(observing("shop-1", READY));
    assertThat(read()).isEqualTo(new SubjectReport(READY, null));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Suspended", "Outdated"})
  void aStatusThatNoRunKeepsCurrentIsStale(String condition) {
    shopReports(
        observing("shop-1", READY)
            .withCondition(condition, true, CommonReason.SUSPENDED.because("-")));

    assertStale();
  }

  @Test
  void aStatusOfAnOlderGenerationIsStale() {
    applyShop("elsewhere");

    assertStale();
  }

  @Test
  void theDetailsThatOutlastAnErrorAreStale() {
    shopReports(Report.retrying("Error", CommonReason.ERROR.because("-")));

    assertStale();
  }

  @Test
  void aSubjectThatIsLeavingOrGoneSaysNothing() {
    Snapshot<ApplicationSpec, ApplicationStatus> shop =
        resources.find(Kinds.APPLICATION, "default", "shop").orElseThrow();
    resources.put(Kinds.APPLICATION, shop.metadata().markedForDeletion(Instant.now()), shop.spec());
    assertStale();

    resources.remove(shop.key());
    assertStale();
  }

  @Test
  void aReportToAnotherRolloutDoesNotCount() {
    shopReports(observing("shop-2", READY));

    assertStale();
  }

  @Test
  void aReportThatOvertakesItsSpecWaitsForIt() {
    RolloutSpec ended =
        SPEC.withEnded(new RolloutSpec.Ended(RolloutSpec.Cause.FAILED, "no Pod starts"));
    shopReports(
        observing(RolloutObservation.of("shop-1", ended, new CanaryState(null, null, false))));
    assertStale();

    rollout.edit(ended);
    assertThat(read().canary().serves()).isFalse();
  }

  @Test
  void aRolloutThatTheFirstReleasePromotedHasNoCanary() {
    shopReports(observing("shop-2", READY));
    RolloutStatus.Outcome passed =
        new RolloutStatus.Outcome(RolloutStatus.Result.PROMOTED, "StepsPassed", "-", Instant.EPOCH);
    resources.report(
        Kinds.ROLLOUT,
        "default",
        "shop-1",
        Report.ready("Promoted", "-")
            .withDetails(new RolloutStatus(List.of(), null, null, List.of(), passed, null)));

    assertThat(read().canary().serves()).isFalse();
  }

  private void assertStale() {
    SubjectReport report = read();
    assertThat(report.reached(1)).isFalse();
    assertThat(report.staleBecause()).startsWith("Application shop ");
    assertThat(report.canary()).as("the last good report").isEqualTo(READY);
  }

  private SubjectReport read() {
    AtomicReference<SubjectReport> read = new AtomicReference<>();
    rollout.run(
        run -> {
          read.set(SubjectReport.read(run));
          return Report.ready("Progressing", "-")
              .withDetails(RolloutState.NEW.status(read.get().canary()));
        });
    return read.get();
  }

  private void applyShop(String targetNamespace) {
    ApplicationSpec spec =
        Json.read(
            Json.object().put("clusterRef", "edge").put("targetNamespace", targetNamespace),
            ApplicationSpec.class);
    resources.apply(Kinds.APPLICATION, "default", "shop", spec);
  }

  private void shopReports(Report report) {
    resources.report(Kinds.APPLICATION, "default", "shop", report);
  }

  private static Report observing(String name, CanaryState canary) {
    return observing(RolloutObservation.of(name, SPEC, canary));
  }

  private static Report observing(RolloutObservation seen) {
    return Report.ready("Promoting", "-")
        .withDetails(new ApplicationStatus("a", null, null, List.of(), null, List.of(seen)));
  }
}
