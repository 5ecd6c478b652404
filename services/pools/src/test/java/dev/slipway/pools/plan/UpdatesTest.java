package dev.slipway.pools.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.FixedOrPercent;
import dev.slipway.model.kinds.pool.PoolUpdatePolicy;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UpdatesTest {
  private final Rack rack = new Rack().with("aaa");
  private final Wish wish = rack.wish;

  @BeforeEach
  void fill() {
    rack.run();
  }

  @Test
  void takesTheLeastDisruptiveActionThatWillDo() {
    wish.template = Template.TUNED;
    assertThat(rack.run()).containsExactly("refresh pool-1", "refresh pool-2", "refresh pool-3");

    wish.template = Template.UPGRADED;
    assertThat(rack.run()).containsExactly("reboot pool-1", "reboot pool-2", "reboot pool-3");
  }

  @Test
  void takesTheMinimalActionWhereLessWouldDo() {
    wish.least = Disruption.RESTART;
    wish.template = Template.TUNED;

    assertThat(rack.run()).containsExactly("reboot pool-1", "reboot pool-2", "reboot pool-3");
  }

  @Test
  void rebootsWhenOnlyTheNodeKnowsThatItMust() {
    wish.template = Template.QUIRKY;
    wish.most = Disruption.REFRESH;
    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).containsExactly("TooDisruptive");

    wish.most = Disruption.RESTART;
    assertThat(rack.run()).containsExactly("reboot pool-1", "reboot pool-2", "reboot pool-3");
  }

  @Test
  void aSubstituteIsAvailableBeforeItsPredecessorGoes() {
    wish.unavailable = FixedOrPercent.fixed(0);
    wish.template = Template.IMAGED;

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
    wish.unavailable = FixedOrPercent.fixed(0);
    wish.template = Template.IMAGED;
    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).containsExactly("NoSpareHost");

    wish.unavailable = FixedOrPercent.fixed(1);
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
    wish.method = PoolUpdatePolicy.Method.RECREATE;
    wish.template = Template.IMAGED;

    assertThat(rack.run()).containsExactly("reimage pool-1", "reimage pool-2", "reimage pool-3");
  }

  @Test
  void holdsAnUpdateThatNeedsMoreThanIsAllowed() {
    wish.most = Disruption.RESTART;
    wish.template = Template.IMAGED;

    assertThat(rack.run()).isEmpty();
    assertThat(rack.plan.held().get("pool-1").message())
        .isEqualTo(
            "Member pool-1 is not updated: it needs REPLACE, which is more than updatePolicy.mostDisruptiveAction");
  }

  @Test
  void holdsARestartWithNoUnavailabilityToSpend() {
    wish.unavailable = FixedOrPercent.fixed(0);
    wish.template = Template.UPGRADED;

    assertThat(rack.with("a").run()).isEmpty();
    assertThat(rack.holds()).containsExactly("NoUnavailability");
  }

  @Test
  void aBadTemplateStopsAfterItsFirstBatchAndCanBeReverted() {
    wish.template = Template.BAD_CONFIG;
    assertThat(rack.run()).containsExactly("refresh pool-1");

    wish.template = Template.FIRST;
    assertThat(rack.run()).containsExactly("refresh pool-1");
    assertThat(rack.nodes.values()).allMatch(Node::works);
  }

  @Test
  void waitsOutMinReadySecBetweenMembers() {
    wish.minReadySec = 400;
    wish.template = Template.UPGRADED;

    assertThat(rack.run()).containsExactly("reboot pool-1", "reboot pool-2");
  }

  @Test
  void aMemberThatIsDownCountsAsUnavailable() {
    rack.fail("pool-3", Server.Fault.DEAD);
    wish.template = Template.UPGRADED;

    assertThat(rack.run()).isEmpty();
    assertThat(rack.plan.waiting()).containsExactlyInAnyOrder("pool-1", "pool-2");
  }

  @Test
  void anOpportunisticUpdateReachesOnlyNewMembersAndThosePickedByHand() {
    wish.type = PoolUpdatePolicy.Type.OPPORTUNISTIC;
    wish.template = Template.UPGRADED;
    wish.size = 4;
    rack.roster = rack.roster.asking(Disruption.RESTART, "pool-2"::equals);

    assertThat(rack.with("a").run()).containsExactlyInAnyOrder("create pool-4", "reboot pool-2");
    assertThat(rack.templates())
        .containsExactly(Template.FIRST, Template.UPGRADED, Template.FIRST, Template.UPGRADED);
  }

  @Test
  void aVersionsPercentRoundsUpAndAFixedSizeIsCapped() {
    wish.other = Template.TUNED;
    wish.share = FixedOrPercent.percent(40);
    rack.run();
    assertThat(rack.templates())
        .containsExactlyInAnyOrder(Template.FIRST, Template.TUNED, Template.TUNED);

    wish.share = FixedOrPercent.fixed(7);
    rack.run();
    assertThat(rack.templates()).hasSize(3).containsOnly(Template.TUNED);
  }

  @Test
  void surgeRoundsUpUnavailabilityDownAndOneOfThemIsAboveZero() {
    wish.surge = FixedOrPercent.percent(10);
    wish.unavailable = FixedOrPercent.percent(10);
    assertThat(Allowance.of(wish.goal().spec(), 15, 3)).isEqualTo(new Allowance(2, 1));

    wish.surge = FixedOrPercent.fixed(0);
    assertThat(Allowance.of(wish.goal().spec(), 5, 3)).isEqualTo(new Allowance(0, 1));

    wish.surge = null;
    wish.unavailable = null;
    assertThat(Allowance.of(wish.goal().spec(), 5, 3)).isEqualTo(new Allowance(3, 3));
  }

  @Test
  void aMemberWhoseHostNoLongerFitsMovesToOneThatDoes() {
    wish.template = Template.BIG;
    rack.with("AAA").run();

    assertThat(rack.nodes.values()).hasSize(3).allMatch(node -> node.server.cpus == 32);
  }

  @Test
  void aForecastTellsWhatEachMemberWouldUndergo() {
    wish.size = 2;
    wish.template = Template.UPGRADED;

    assertThat(Forecast.of(wish.goal(), rack.roster, rack.world()))
        .extracting(item -> item.member() + " " + item.impact())
        .containsExactly("pool-1 REBOOT", "pool-2 REBOOT", "pool-3 WIPE");
    assertThat(rack.run())
        .containsExactlyInAnyOrder("reboot pool-1", "reboot pool-2", "delete pool-3");
  }
}
