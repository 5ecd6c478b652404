package dev.slipway.common.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Action;
import dev.slipway.model.Action.Verb;
import dev.slipway.model.Condition;
import dev.slipway.model.Desired;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Ledger;
import dev.slipway.model.apply.Outcome;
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
      Report.waiting("Pending", "NoHost", "no host fits", "add one");
  private static final Desired DESIRED = generation(1);

  @Test
  void anApprovalCoversOnlyThePlanThatWasShown() {
    Status holding =
        status(null, WAITING.holding(HeldPlan.of("prune", List.of("a", "b", "c"))), EARLIER);

    Actions actions = Actions.decide(asking(Verb.APPROVE, PLAN.digest()), Set.of(), holding, null);

    assertThat(actions.approvedDigest()).isNull();
    assertThat(actions.acknowledgements())
        .extracting(Action.Acknowledgement::accepted)
        .containsExactly(false);
  }

  @Test
  void anApprovalLastsWhileItsPlanIsCarriedOutAndThenLapses() {
    Actions actions =
        Actions.decide(
            asking(Verb.APPROVE, PLAN.digest()),
            Set.of(),
            status(null, WAITING.holding(PLAN), EARLIER),
            null);

    assertThat(actions.approvalAfter(WAITING)).isEqualTo(PLAN.digest());
    assertThat(actions.approvalAfter(Report.ready("Synced", "done"))).isNull();
    assertThat(actions.approvalAfter(WAITING.holding(HeldPlan.of("prune", List.of("c"))))).isNull();
  }

  @Test
  void anAcknowledgedActionIsNotCarriedOutAgain() {
    Desired asked = asking(Verb.SYNC, null);
    Actions first = Actions.decide(asked, Set.of(), null, null);

    Actions second =
        Actions.decide(
            asked, Set.of(), Statuses.of(asked, null, WAITING, Map.of(), first, NOW), null);

    assertThat(first.syncRequested()).isTrue();
    assertThat(second.syncRequested()).isFalse();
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
            ready(status(last, Report.waiting("Pending", "NoHost", "still none", "add one"), NOW))
                .lastTransitionTime())
        .isEqualTo(EARLIER);
    assertThat(
            ready(status(last, Report.waiting("Pending", "Booting", "it boots", "wait"), NOW))
                .lastTransitionTime())
        .isEqualTo(NOW);
  }

  @Test
  void aSuspendedResourceClaimsNoGenerationThatItHasNotSeen() {
    Status last = status(null, Report.ready("Synced", "done"), EARLIER);

    Status suspended =
        Statuses.suspended(
            generation(2), last, Actions.decide(generation(2), Set.of(), last, null), NOW);

    assertThat(suspended.observedGeneration()).isEqualTo(1);
    assertThat(ready(suspended).reason()).isEqualTo("Suspended");
  }

  @Test
  void aResultIsLeftOutOnlyIfItWroteNothingAndRepeatsTheLast() {
    String idle = close(Outcome.Change.UNCHANGED, null, false).digest();
    String healed = close(Outcome.Change.UPDATED, null, false).digest();

    assertThat(close(Outcome.Change.UNCHANGED, idle, false).toPublish()).isEmpty();
    assertThat(close(Outcome.Change.UNCHANGED, idle, true).toPublish()).hasSize(1);
    assertThat(close(Outcome.Change.UPDATED, healed, false).toPublish()).hasSize(1);
  }

  private static Results close(Outcome.Change change, String lastDigest, boolean asked) {
    ApplyRef item = ApplyRef.of("Service", "shop/web");
    Ledger ledger = new Ledger(List.of(item));
    ledger.applied(item, change, null);
    return Results.close(
        List.of(new Results.Open(DESIRED, ledger, "abc", "spec", EARLIER)), lastDigest, asked, NOW);
  }

  private static Status status(Status last, Report report, Instant time) {
    return Statuses.of(
        DESIRED, last, report, Map.of(), Actions.decide(DESIRED, Set.of(), last, null), time);
  }

  private static Condition ready(Status status) {
    return status.condition(Condition.READY).orElseThrow();
  }

  private static Desired asking(Verb verb, String digest) {
    return DESIRED.withActions(
        false, List.of(new Action("id", verb, digest, List.of(), null, NOW)));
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
