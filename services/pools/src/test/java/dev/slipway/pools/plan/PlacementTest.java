package dev.slipway.pools.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.host.HostLimits;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.PoolUpdatePolicy;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlacementTest {
  private final Rack rack = new Rack();
  private final Wish wish = rack.wish;

  @Test
  void evenSpreadsOverTheZonesThatHaveHosts() {
    wish.size = 5;
    rack.with("aaaabbcc").run();

    assertThat(rack.zones()).isIn("aabbc", "aabcc", "abbcc");
  }

  @Test
  void evenWaitsForTheZoneThatLacksAHostAndSaysSo() {
    wish.size = 5;
    wish.zones = List.of("a", "b");
    rack.with("aaaabc").run();

    assertThat(rack.zones()).isEqualTo("aab");
    assertThat(rack.plan.holds())
        .extracting(Hold::message)
        .containsExactly(
            "2 of 5 members cannot be made: no free host in zone b fits MachineTemplate first (1 in use)");

    rack.with("b").run();

    assertThat(rack.zones()).isEqualTo("aaabb");
    assertThat(rack.holds()).isEmpty();
  }

  @Test
  void balancedIsAsEvenAsTheHostsAllow() {
    wish.size = 6;
    wish.shape = MachinePoolSpec.TargetShape.BALANCED;
    rack.with("aaaaaabbc").run();

    assertThat(rack.zones()).isEqualTo("aaabbc");
  }

  @Test
  void anyGoesWhereThereIsRoom() {
    wish.shape = MachinePoolSpec.TargetShape.ANY;
    rack.with("abbbbb").run();

    assertThat(rack.zones()).isEqualTo("bbb");
  }

  @Test
  void aSingleZoneIsKeptUntilThePoolIsEmpty() {
    wish.size = 2;
    wish.shape = MachinePoolSpec.TargetShape.ANY_SINGLE_ZONE;
    rack.with("abb").run();
    wish.size = 3;
    rack.with("aaa").run();

    assertThat(rack.zones()).isEqualTo("bb");
    assertThat(rack.holds()).containsExactly("HostShortage");

    wish.size = 0;
    rack.run();
    wish.size = 3;
    rack.run();

    assertThat(rack.zones()).isEqualTo("aaa");
  }

  @Test
  void aLocationKeepsMembersOutOfOtherZones() {
    wish.location = "b";
    rack.with("aaabb").run();

    assertThat(rack.zones()).isEqualTo("bb");
    assertThat(rack.holds()).containsExactly("HostShortage");
  }

  @Test
  void membersMoveToANewZoneUnlessRedistributionIsOff() {
    wish.size = 4;
    wish.redistribution = PoolUpdatePolicy.Redistribution.NONE;
    rack.with("aaaa").run();

    assertThat(rack.with("bb").run()).isEmpty();

    wish.redistribution = null;

    assertThat(rack.run())
        .containsExactlyInAnyOrder(
            "create pool-5", "delete pool-4", "create pool-6", "delete pool-3");
    assertThat(rack.zones()).isEqualTo("aabb");
  }

  @Test
  void shrinkingTakesTheUnhealthyAndThenTheOutdated() {
    wish.type = PoolUpdatePolicy.Type.OPPORTUNISTIC;
    wish.size = 1;
    rack.with("aaaa").run();
    wish.template = Template.TUNED;
    wish.size = 4;
    rack.run();
    rack.fail("pool-3", Server.Fault.HUNG);

    wish.size = 3;
    assertThat(rack.run()).containsExactly("delete pool-3");
    wish.size = 2;
    assertThat(rack.run()).containsExactly("delete pool-1");
  }

  @Test
  void aForecastTellsOfMovesBesideAnUpdate() {
    wish.size = 2;
    wish.redistribution = PoolUpdatePolicy.Redistribution.NONE;
    rack.with("aa").run();
    rack.with("b").run();
    wish.redistribution = null;
    wish.template = Template.TUNED;
    assertThat(Forecast.of(wish.goal(), rack.roster, rack.world()))
        .extracting(item -> item.member() + " " + item.impact())
        .containsExactly("pool-1 UPDATE", "pool-2 UPDATE", "pool-2 WIPE");
  }

  @Test
  void noNameIsUsedTwice() {
    rack.with("aaa").run();
    wish.size = 1;
    rack.run();
    wish.size = 2;
    rack.run();

    assertThat(rack.names()).containsExactly("pool-1", "pool-4");
  }

  @Test
  void aHostThatCouldNotBeFreedIsPassedOverWithTheReason() {
    Rack rack = new Rack().with("aaa");
    rack.servers.get(2).limits = new HostLimits("x86_64", false, true);

    assertThat(rack.run()).containsExactly("create pool-1", "create pool-2");
    assertThat(rack.plan.holds())
        .singleElement()
        .extracting(Hold::message)
        .asString()
        .contains("1 set to disablePowerOff");
  }
}
