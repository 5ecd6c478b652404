package dev.slipway.pools;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Action;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.pools.probe.ProbeVerdict;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RolloutsTest {
  private final PoolFixture site = new PoolFixture();

  @BeforeEach
  void askForANewTemplate() {
    site.template("v2", "{}");
    site.template("v3", "{}");
    ask("v1");
    assertThat(site.all(Kinds.ROLLOUT)).isEmpty();
    ask("v2");
  }

  @Test
  void aTemplateSpreadsByTheStepsAndBecomesStable() {
    assertThat(templates()).containsOnly("v1");
    assertThat(site.report.readiness().reason()).isEqualTo("WaitingForRollout");

    step(1, 10);
    assertThat(canary().reached()).isEqualTo(new CanaryState.Reached(1, 25, true));
    assertThat(rollout().targets().get(0).canary().nodes()).containsExactly("general-4");
    assertThat(rollout().targets().get(0).stable().nodes())
        .containsExactly("general-1", "general-2", "general-3");

    step(2, 90);
    assertThat(canary().reached()).isEqualTo(new CanaryState.Reached(2, 75, true));

    assertThat(canary().serves()).isTrue();
    end(RolloutStatus.Result.PROMOTED);
    assertThat(canary().serves()).isFalse();
    assertThat(templates()).containsOnly("v2");
    assertThat(site.status().members())
        .extracting(MachinePoolStatus.Member::version)
        .containsOnly("default");
    assertThat(site.report.readiness().holds()).isTrue();
  }

  @Test
  void aTemplateThatHasPassedAndNeverReachesTheOtherMembersIsNotPromoted() {
    step(1, 10);
    site.pool(
        "instanceTemplate: v2, targetSize: 4, promotion: {policyRef: standard}, updatePolicy: {mostDisruptiveAction: NONE, minimalAction: NONE}");
    end(RolloutStatus.Result.PROMOTED);
    assertThat(templates()).contains("v1");
    assertThat(canary().serves()).isTrue();

    ask("v3");
    assertThat(oldest().ended().cause()).isEqualTo(RolloutSpec.Cause.SUPERSEDED);
  }

  @Test
  void aRejectedTemplateStaysRolledBackUntilAPersonRetries() {
    step(1, 50);
    end(RolloutStatus.Result.ROLLED_BACK);
    site.pool("instanceTemplate: v2, targetSize: 5, promotion: {policyRef: standard}");
    site.converge();

    assertThat(templates()).hasSize(5).containsOnly("v1");
    assertThat(site.report.phase()).isEqualTo("RolledBack");
    assertThat(site.report.readiness().message())
        .isEqualTo("MachineTemplate v2 is rejected, and the pool keeps v1: It was judged");
    assertThat(site.all(Kinds.ROLLOUT)).hasSize(1);

    site.act(Action.Verb.RETRY, null);
    site.converge();
    assertThat(site.all(Kinds.ROLLOUT)).hasSize(2);
    assertThat(rollout().canaryRevision()).isEqualTo("v2");
  }

  @Test
  void anotherTemplateSupersedesARunningRollout() {
    step(1, 50);
    ask("v3");

    assertThat(oldest().ended().cause()).isEqualTo(RolloutSpec.Cause.SUPERSEDED);
    assertThat(rollout().stableRevision()).isEqualTo("v1");
    assertThat(rollout().canaryRevision()).isEqualTo("v3");
    assertThat(templates()).containsOnly("v1");
  }

  @Test
  void aCanaryThatNeverGetsAvailableIsRolledBack() {
    site.stuck.put("v2", "WaitingForTalosApi");
    step(1, 25);
    assertThat(canary().reached()).isNull();
    assertThat(canary().waitingFor())
        .isEqualTo("0 of 1 canaries are available. general-4: It is WaitingForTalosApi");

    site.now = site.now.plus(Duration.ofMinutes(31));
    site.converge();
    assertThat(rollout().ended().cause()).isEqualTo(RolloutSpec.Cause.FAILED);
    assertThat(templates()).containsOnly("v1");
  }

  @Test
  void aCanaryThatStaysDownInAStepWithNoDeadlineIsRolledBack() {
    step(1, 50);
    site.now = site.now.plus(Duration.ofDays(1));
    site.health.put("general-4", ProbeVerdict.Health.UNHEALTHY);
    askProbed("v2");
    assertThat(canary().reached()).isEqualTo(new CanaryState.Reached(1, 25, false));
    assertThat(rollout().ended()).isNull();

    site.now = site.now.plus(Duration.ofMinutes(31));
    site.converge();
    assertThat(rollout().ended().cause()).isEqualTo(RolloutSpec.Cause.FAILED);
    assertThat(templates()).containsOnly("v1");
  }

  @Test
  void aRevertTakesTheTemplateOffCanariesThatFailTogether() {
    step(1, 50);
    site.health.put("general-3", ProbeVerdict.Health.UNHEALTHY);
    site.health.put("general-4", ProbeVerdict.Health.UNHEALTHY);
    askProbed("v2");
    site.now = site.now.plus(Duration.ofMinutes(20));
    site.converge();

    askProbed("v1");

    assertThat(templates()).containsOnly("v1");
  }

  @Test
  void aMendedPolicyRefReplacesARolloutThatHasNotBegun() {
    site.pool("instanceTemplate: v2, targetSize: 4, promotion: {policyRef: mended}");
    site.converge();
    assertThat(rollout().policyRef()).isEqualTo("mended");

    step(1, 25);
    ask("v2");
    assertThat(rollout().policyRef()).isEqualTo("mended");
    assertThat(rollout().ended()).isNull();
  }

  @Test
  void aPoolWhoseMembersAreAllBeingUpdatedStillGatesATemplate() {
    ask("v1");
    site.stuck.put("v1", "WaitingForTalosApi");
    String labelled =
        ", targetSize: 1, promotion: {policyRef: standard}, allInstancesConfig: {labels: {a: b}}";
    site.pool("instanceTemplate: v1" + labelled);
    site.converge();
    assertThat(site.progress().memberList().proven()).isEmpty();

    site.pool("instanceTemplate: v3" + labelled);
    site.converge();

    assertThat(templates()).containsOnly("v1");
    assertThat(rollout().canaryRevision()).isEqualTo("v3");
  }

  @Test
  void aTemplateThatNoNodeCanTakeIsRolledBackAtOnce() {
    site.stuck.put("v2", "ConfigInvalid");
    step(1, 25);

    assertThat(rollout().ended().message())
        .isEqualTo("A member cannot take the template. general-4: It is ConfigInvalid");
    assertThat(templates()).containsOnly("v1");
  }

  @Test
  void aLostDatabaseLetsNoTemplatePastItsPolicy() {
    step(1, 25);
    end(RolloutStatus.Result.ROLLED_BACK);
    site.pool("instanceTemplate: v2, promotion: {policyRef: standard}");
    site.runs.restoreProgress(null);
    site.converge();

    assertThat(templates()).hasSize(4).containsOnly("v1");
    assertThat(rollout().stableRevision()).isEqualTo("v1");
  }

  @Test
  void aRolloutThatTheFirstReleaseStoredGoesOn() {
    step(1, 25);
    ObjectNode stored = (ObjectNode) Json.tree(site.progress());
    ObjectNode running = stored.withObject("/promotions/running");
    running.withObject("/spec").set("reached", running.remove("canary").get("reached"));
    site.runs.restoreProgress(stored.toString());
    site.now = site.now.plus(Duration.ofDays(1));
    site.health.put("general-4", ProbeVerdict.Health.UNHEALTHY);
    askProbed("v2");
    assertThat(rollout().ended()).isNull();

    site.health.clear();
    site.converge();
    site.now = site.now.plus(Duration.ofMinutes(5));
    site.converge();
    assertThat(canary().reached()).isEqualTo(new CanaryState.Reached(1, 25, true));
  }

  @Test
  void aPoolThatCannotPlanVouchesForNoCanary() {
    step(1, 25);
    site.pool(
        "instanceTemplate: v2, targetSize: 4, promotion: {policyRef: standard}, autoHealing: {healthCheck: missing}");
    site.converge();

    assertThat(site.status().rollouts()).isEmpty();
  }

  @Test
  void aShadowStepIsRefused() {
    tell(
        new RolloutStatus(
            List.of(new PromotionPolicySpec.Step(null, true, false, Duration.ofMinutes(1))),
            new RolloutStatus.Wanted(1, 0, true),
            null,
            List.of(),
            null,
            null));

    assertThat(rollout().ended().message()).contains("shadow");
  }

  @Test
  void onlyTheNewestRolloutsAreKept() {
    for (int round = 0; round < 4; round++) {
      ask("v3");
      ask("v2");
    }

    assertThat(site.all(Kinds.ROLLOUT)).hasSize(5);
  }

  private void ask(String template) {
    site.pool(
        "instanceTemplate: " + template + ", targetSize: 4, promotion: {policyRef: standard}");
    site.converge();
  }

  private void askProbed(String template) {
    site.pool(
        "instanceTemplate: %s, targetSize: 4, promotion: {policyRef: standard}, healthCheck: {tcp: {port: 80}}"
            .formatted(template));
    site.converge();
  }

  private void step(int step, int weight) {
    tell(
        new RolloutStatus(
            List.of(), new RolloutStatus.Wanted(step, weight, false), null, List.of(), null, null));
  }

  private void end(RolloutStatus.Result result) {
    tell(
        new RolloutStatus(
            List.of(),
            null,
            null,
            List.of(),
            new RolloutStatus.Outcome(result, "Judged", "It was judged", site.now),
            null));
  }

  private void tell(RolloutStatus status) {
    site.report(Kinds.ROLLOUT.key("default", site.status().rollout()), "Progressing", status);
    site.converge();
  }

  private CanaryState canary() {
    return site.status().rollouts().stream()
        .filter(seen -> seen.name().equals(site.status().rollout()) && seen.goesWith(rollout()))
        .findFirst()
        .orElseThrow()
        .canary();
  }

  private RolloutSpec oldest() {
    return site.find(Kinds.ROLLOUT, site.status().rollouts().get(0).name()).orElseThrow().spec();
  }

  private RolloutSpec rollout() {
    return site.find(Kinds.ROLLOUT, site.status().rollout()).orElseThrow().spec();
  }

  private List<String> templates() {
    return site.memberships().stream().map(PoolMembership::template).toList();
  }
}
