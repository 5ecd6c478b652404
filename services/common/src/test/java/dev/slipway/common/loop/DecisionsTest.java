package dev.slipway.common.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Action;
import dev.slipway.model.Action.Verb;
import dev.slipway.model.Attention;
import dev.slipway.model.Condition;
import dev.slipway.model.Desired;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The pure decisions of the loop: actions, statuses and results. */
class DecisionsTest {
  private static final Instant EARLIER = Instant.parse("2026-01-01T00:00:00Z");
  private static final Instant NOW = EARLIER.plusSeconds(60);
  private static final HeldPlan PLAN = HeldPlan.of("prune", List.of("a", "b"));
  private static final Report WAITING =
      Report.waiting("Pending", new Obstacle("NoHost", "no host fits", "add one"));
  private static final Desired DESIRED = generation(1);

  @Test
  void anApprovalCoversOnlyThePlanThatWasShown() {
    Status holding =
        status(null, WAITING.holding(HeldPlan.of("prune", List.of("a", "b", "c"))), EARLIER);

    PendingActions actions =
        PendingActions.decide(asking(Verb.APPROVE, PLAN.digest()), Set.of(), holding, null, NOW);

    assertThat(actions.approvedDigest()).isNull();
    assertThat(actions.acknowledgements())
        .extracting(Action.Acknowledgement::accepted)
        .containsExactly(false);
  }

  @Test
  void anAnswerHasItsTimeAuthorAndPlan() {
    Status holding = status(null, WAITING.holding(PLAN), EARLIER);

    PendingActions actions =
        PendingActions.decide(asking(Verb.APPROVE, PLAN.digest()), Set.of(), holding, null, NOW);

    assertThat(actions.refusing(Map.of("id", "no")).acknowledgements())
        .containsExactly(
            new Action.Acknowledgement(
                "id", Verb.APPROVE, false, "no", NOW, "user:ada", PLAN.digest(), "prune", null));
  }

  @Test
  void anApprovalLastsWhileItsPlanIsCarriedOutAndThenLapses() {
    PendingActions actions =
        PendingActions.decide(
            asking(Verb.APPROVE, PLAN.digest()),
            Set.of(),
            status(null, WAITING.holding(PLAN), EARLIER),
            null,
            NOW);

    assertThat(actions.approvalAfter(WAITING)).isEqualTo(PLAN.digest());
    assertThat(actions.approvalAfter(Report.ready("Synced", "done"))).isNull();
    assertThat(actions.approvalAfter(WAITING.holding(HeldPlan.of("prune", List.of("c"))))).isNull();
  }

  @Test
  void anAcknowledgedActionIsNotCarriedOutAgain() {
    Desired asked = asking(Verb.SYNC, null);
    PendingActions first = PendingActions.decide(asked, Set.of(), null, null, NOW);

    PendingActions second =
        PendingActions.decide(
            asked,
            Set.of(),
            StatusFactory.of(asked, null, WAITING, Map.of(), first, NOW),
            null,
            NOW);

    assertThat(first.accepted()).isNotEmpty();
    assertThat(second.accepted()).isEmpty();
    assertThat(second.acknowledgements()).isEqualTo(first.acknowledgements());
  }

  @Test
  void droppingAnActionCallsForNoRunUnlessSomethingElseChangesToo() {
    Desired asked = asking(Verb.SYNC, null);
    Desired dropped =
        asked.with(asked.metadata().withResourceVersion("99")).withActions(false, List.of());

    assertThat(dropped.onlyDropsActionsOf(asked)).isTrue();
    assertThat(asked.onlyDropsActionsOf(dropped)).isFalse();
    assertThat(dropped.withActions(true, List.of()).onlyDropsActionsOf(asked)).isFalse();
    assertThat(dropped.withRefusedChildren(Map.of("a", "no")).onlyDropsActionsOf(asked)).isFalse();
  }

  @Test
  void aWaitKeepsItsStartUntilItsReasonChanges() {
    Status last = status(null, WAITING, EARLIER);

    assertThat(
            ready(
                    status(
                        last,
                        Report.waiting("Pending", new Obstacle("NoHost", "still none", "add one")),
                        NOW))
                .lastTransitionTime())
        .isEqualTo(EARLIER);
    assertThat(
            ready(
                    status(
                        last,
                        Report.waiting("Pending", new Obstacle("Booting", "it boots", "wait")),
                        NOW))
                .lastTransitionTime())
        .isEqualTo(NOW);
  }

  @Test
  void aSuspendedResourceClaimsNoGenerationThatItHasNotSeen() {
    Status last = status(null, Report.ready("Synced", "done"), EARLIER);

    Status suspended =
        StatusFactory.suspended(
            generation(2),
            last,
            PendingActions.decide(generation(2), Set.of(), last, null, NOW),
            NOW);

    assertThat(suspended.observedGeneration()).isEqualTo(1);
    assertThat(ready(suspended).reason()).isEqualTo("Suspended");
  }

  @Test
  void aSuspendedApplicationIsNeitherReadyNorSyncedNorHealthy() {
    Status last =
        status(
            null,
            Report.ready("Ready", "done")
                .withDetails(Map.of("revision", "r", "sync", "Synced", "health", "Healthy")),
            EARLIER);
    PendingActions none = PendingActions.decide(DESIRED, Set.of(), last, null, NOW);

    Status suspended = StatusFactory.suspended(DESIRED, last, none, NOW);

    assertThat(suspended.phase()).isEqualTo("Suspended");
    assertThat(ready(suspended).status()).isEqualTo(Condition.Truth.UNKNOWN);
    assertThat(suspended.details())
        .isEqualTo(Json.tree(Map.of("revision", "r", "health", "Unknown")));
    assertThat(Attention.of(Resource.of(DESIRED, suspended))).isEqualTo(Attention.SUSPENDED);
    assertThat(StatusFactory.suspended(DESIRED, suspended, none, NOW.plusSeconds(9)))
        .isEqualTo(suspended);
  }

  private static Status status(Status last, Report report, Instant time) {
    return StatusFactory.of(
        DESIRED,
        last,
        report,
        Map.of(),
        PendingActions.decide(DESIRED, Set.of(), last, null, NOW),
        time);
  }

  private static Condition ready(Status status) {
    return status.condition(Condition.READY).orElseThrow();
  }

  private static Desired asking(Verb verb, String digest) {
    return DESIRED.withActions(
        false, List.of(new Action("id", verb, digest, List.of(), null, EARLIER, "user:ada")));
  }

  private static Desired generation(long generation) {
    return Desired.of(
        "Application",
        new Metadata(
            "shop",
            "default",
            "uid",
            generation,
            "1",
            EARLIER,
            null,
            Map.of(),
            Map.of(),
            List.of()),
        Json.object());
  }
}
