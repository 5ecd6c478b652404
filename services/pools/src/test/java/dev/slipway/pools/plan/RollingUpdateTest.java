package dev.slipway.pools.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import dev.slipway.model.kinds.host.HostLimits;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.FixedOrPercent;
import dev.slipway.model.kinds.pool.PoolUpdatePolicy;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RollingUpdateTest {
  private final FakeRack rack = new FakeRack().with("aaa");
  private final EditablePoolSpec poolSpec = rack.poolSpec;

  @BeforeEach
  void fill() {
    rack.run();
  }

  @Test
  void takesTheLeastDisruptiveActionThatWillDo() {
    poolSpec.template = FakeTemplate.TUNED;
    assertThat(rack.run()).containsExactly("refresh pool-1", "refresh pool-2", "refresh pool-3");

    poolSpec.template = FakeTemplate.UPGRADED;
    assertThat(rack.run()).containsExactly("reboot pool-1", "reboot pool-2", "reboot pool-3");
  }

  @Test
  void aClosedWindowHoldsOnlyWhatTakesAMemberDownAndNoRollback() {
    rack.closure =
        new MaintenanceSchedule.Closure(Instant.parse("2999-01-01T00:00:00Z"), "is frozen");
    poolSpec.template = FakeTemplate.TUNED;
    assertThat(rack.run()).containsExactly("refresh pool-1", "refresh pool-2", "refresh pool-3");

    poolSpec.template = FakeTemplate.UPGRADED;
    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).containsExactly(MaintenanceSchedule.AWAITING_WINDOW);

    rack.withdrawn = FakeTemplate.TUNED.revision().template();
    assertThat(rack.run()).containsExactly("reboot pool-1", "reboot pool-2", "reboot pool-3");
  }

  @Test
  void takesTheMinimalActionWhereLessWouldDo() {
    poolSpec.least = Disruption.RESTART;
    poolSpec.template = FakeTemplate.TUNED;

    assertThat(rack.run()).containsExactly("reboot pool-1", "reboot pool-2", "reboot pool-3");
  }

  @Test
  void rebootsWhenOnlyTheNodeKnowsThatItMust() {
    poolSpec.template = FakeTemplate.QUIRKY;
    poolSpec.most = Disruption.REFRESH;
    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).containsExactly("TooDisruptive");

    poolSpec.most = Disruption.RESTART;
    assertThat(rack.run()).containsExactly("reboot pool-1", "reboot pool-2", "reboot pool-3");
  }

  @Test
  void aSubstituteIsAvailableBeforeItsPredecessorGoes() {
    poolSpec.unavailable = FixedOrPercent.fixed(0);
    poolSpec.template = FakeTemplate.IMAGED;

    assertThat(rack.with("a").run())
        .containsExactly(
            "create pool-4",
            "delete pool-1",
            "create pool-5",
            "delete pool-2",
            "create pool-6",
            "delete pool-3");
  }

  @Test
  void withNoSpareHostAMemberGoesFirstIfItMay() {
    poolSpec.unavailable = FixedOrPercent.fixed(0);
    poolSpec.template = FakeTemplate.IMAGED;
    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).containsExactly("NoSpareHost");

    poolSpec.unavailable = FixedOrPercent.fixed(1);
    assertThat(rack.run())
        .containsExactly(
            "delete pool-1",
            "create pool-4",
            "delete pool-2",
            "create pool-5",
            "delete pool-3",
            "create pool-6");
  }

  @Test
  void recreateKeepsNamesAndHosts() {
    poolSpec.method = PoolUpdatePolicy.Method.RECREATE;
    poolSpec.template = FakeTemplate.IMAGED;

    assertThat(rack.run()).containsExactly("reimage pool-1", "reimage pool-2", "reimage pool-3");
  }

  @Test
  void holdsAnUpdateThatNeedsMoreThanIsAllowed() {
    poolSpec.most = Disruption.RESTART;
    poolSpec.template = FakeTemplate.IMAGED;

    assertThat(rack.run()).isEmpty();
    assertThat(rack.plan.held().get("pool-1").message())
        .isEqualTo(
            "Member pool-1 is not updated: it needs REPLACE, which is more than updatePolicy.mostDisruptiveAction");
  }

  @Test
  void holdsARestartWithNoUnavailabilityToSpend() {
    poolSpec.unavailable = FixedOrPercent.fixed(0);
    poolSpec.template = FakeTemplate.UPGRADED;

    assertThat(rack.with("a").run()).isEmpty();
    assertThat(rack.holds()).containsExactly("NoUnavailability");
  }

  @Test
  void aBadTemplateStopsAfterItsFirstBatchAndCanBeReverted() {
    poolSpec.template = FakeTemplate.BAD_CONFIG;
    assertThat(rack.run()).containsExactly("refresh pool-1");

    poolSpec.template = FakeTemplate.FIRST;
    assertThat(rack.run()).containsExactly("refresh pool-1");
    assertThat(rack.nodes.values()).allMatch(FakeMachine::works);
  }

  @Test
  void waitsOutMinReadySecBetweenMembers() {
    poolSpec.minReadySec = 400;
    poolSpec.template = FakeTemplate.UPGRADED;

    assertThat(rack.run()).containsExactly("reboot pool-1", "reboot pool-2");
  }

  @Test
  void aMemberThatIsDownCountsAsUnavailable() {
    rack.fail("pool-3", FakeHost.Fault.DEAD);
    poolSpec.template = FakeTemplate.UPGRADED;

    assertThat(rack.run()).isEmpty();
    assertThat(rack.plan.waiting()).containsExactlyInAnyOrder("pool-1", "pool-2");
  }

  @Test
  void anOpportunisticUpdateReachesOnlyNewMembersAndThosePickedByHand() {
    poolSpec.type = PoolUpdatePolicy.Type.OPPORTUNISTIC;
    poolSpec.template = FakeTemplate.UPGRADED;
    poolSpec.size = 4;
    rack.memberList = rack.memberList.asking(Disruption.RESTART, "pool-2"::equals);

    assertThat(rack.with("a").run()).containsExactlyInAnyOrder("create pool-4", "reboot pool-2");
    assertThat(rack.templates())
        .containsExactly(
            FakeTemplate.FIRST, FakeTemplate.UPGRADED, FakeTemplate.FIRST, FakeTemplate.UPGRADED);
  }

  @Test
  void aVersionsPercentRoundsUpAndAFixedSizeIsCapped() {
    poolSpec.other = FakeTemplate.TUNED;
    poolSpec.share = FixedOrPercent.percent(40);
    rack.run();
    assertThat(rack.templates())
        .containsExactlyInAnyOrder(FakeTemplate.FIRST, FakeTemplate.TUNED, FakeTemplate.TUNED);

    poolSpec.share = FixedOrPercent.fixed(7);
    rack.run();
    assertThat(rack.templates()).hasSize(3).containsOnly(FakeTemplate.TUNED);
  }

  @Test
  void surgeRoundsUpUnavailabilityDownAndOneOfThemIsAboveZero() {
    poolSpec.surge = FixedOrPercent.percent(10);
    poolSpec.unavailable = FixedOrPercent.percent(10);
    assertThat(MemberBudget.of(poolSpec.desired().spec(), 15, 3)).isEqualTo(new MemberBudget(2, 1));

    poolSpec.surge = FixedOrPercent.fixed(0);
    assertThat(MemberBudget.of(poolSpec.desired().spec(), 5, 3)).isEqualTo(new MemberBudget(0, 1));

    poolSpec.surge = null;
    poolSpec.unavailable = null;
    assertThat(MemberBudget.of(poolSpec.desired().spec(), 5, 3)).isEqualTo(new MemberBudget(3, 3));
  }

  @Test
  void aMemberWhoseHostNoLongerFitsMovesToOneThatDoes() {
    poolSpec.template = FakeTemplate.BIG;
    rack.with("AAA").run();

    assertThat(rack.nodes.values()).hasSize(3).allMatch(node -> node.server.cpus == 32);
  }

  @Test
  void aMemberWhoseSystemDiskNoLongerFitsMovesToAHostWithOneThatDoes() {
    FakeRack mixed = new FakeRack().with("aaa");
    mixed.servers.forEach(host -> host.limits = new HostLimits("", false, false, false, null));
    mixed.run();
    mixed.with("AAA").servers.stream()
        .filter(host -> host.limits == null)
        .forEach(host -> host.limits = new HostLimits("", false, false, false, null));
    mixed.poolSpec.template = FakeTemplate.ROOMY;
    mixed.run();

    assertThat(mixed.nodes.values()).hasSize(3).allMatch(node -> node.server.cpus == 32);
  }

  @Test
  void aForecastTellsWhatEachMemberWouldUndergo() {
    poolSpec.size = 2;
    poolSpec.template = FakeTemplate.UPGRADED;

    assertThat(PlanPreview.of(poolSpec.desired(), rack.memberList, rack.inputs()))
        .extracting(item -> item.member() + " " + item.impact())
        .containsExactly("pool-1 REBOOT", "pool-2 REBOOT", "pool-3 WIPE");
    assertThat(rack.run())
        .containsExactlyInAnyOrder("reboot pool-1", "reboot pool-2", "delete pool-3");
  }
}
