package dev.slipway.pools.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.host.HostLimits;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.PoolUpdatePolicy;
import java.util.List;
import org.junit.jupiter.api.Test;

class ZonePlacementTest {
  private final FakeRack rack = new FakeRack();
  private final EditablePoolSpec poolSpec = rack.poolSpec;

  @Test
  void evenSpreadsOverTheZonesThatHaveHosts() {
    poolSpec.size = 5;
    rack.with("aaaabbcc").run();

    assertThat(rack.zones()).isIn("aabbc", "aabcc", "abbcc");
  }

  @Test
  void evenWaitsForTheZoneThatLacksAHostAndSaysSo() {
    poolSpec.size = 5;
    poolSpec.zones = List.of("a", "b");
    rack.with("aaaabc").run();

    assertThat(rack.zones()).isEqualTo("aab");
    assertThat(rack.plan.holds())
        .extracting(HeldChange::message)
        .containsExactly(
            "2 of 5 members cannot be made: no free host in zone b fits MachineTemplate first (1 in use)");

    rack.with("b").run();

    assertThat(rack.zones()).isEqualTo("aaabb");
    assertThat(rack.holds()).isEmpty();
  }

  @Test
  void balancedIsAsEvenAsTheHostsAllow() {
    poolSpec.size = 6;
    poolSpec.shape = MachinePoolSpec.TargetShape.BALANCED;
    rack.with("aaaaaabbc").run();

    assertThat(rack.zones()).isEqualTo("aaabbc");
  }

  @Test
  void anyGoesWhereThereIsRoom() {
    poolSpec.shape = MachinePoolSpec.TargetShape.ANY;
    rack.with("abbbbb").run();

    assertThat(rack.zones()).isEqualTo("bbb");
  }

  @Test
  void aSingleZoneIsKeptUntilThePoolIsEmpty() {
    poolSpec.size = 2;
    poolSpec.shape = MachinePoolSpec.TargetShape.ANY_SINGLE_ZONE;
    rack.with("abb").run();
    poolSpec.size = 3;
    rack.with("aaa").run();

    assertThat(rack.zones()).isEqualTo("bb");
    assertThat(rack.holds()).containsExactly("HostShortage");

    poolSpec.size = 0;
    rack.run();
    poolSpec.size = 3;
    rack.run();

    assertThat(rack.zones()).isEqualTo("aaa");
  }

  @Test
  void aLocationKeepsMembersOutOfOtherZones() {
    poolSpec.location = "b";
    rack.with("aaabb").run();

    assertThat(rack.zones()).isEqualTo("bb");
    assertThat(rack.holds()).containsExactly("HostShortage");
  }

  @Test
  void membersMoveToANewZoneUnlessRedistributionIsOff() {
    poolSpec.size = 4;
    poolSpec.redistribution = PoolUpdatePolicy.Redistribution.NONE;
    rack.with("aaaa").run();

    assertThat(rack.with("bb").run()).isEmpty();

    poolSpec.redistribution = null;

    assertThat(rack.run())
        .containsExactlyInAnyOrder(
            "create pool-5", "delete pool-4", "create pool-6", "delete pool-3");
    assertThat(rack.zones()).isEqualTo("aabb");
  }

  @Test
  void shrinkingTakesTheUnhealthyAndThenTheOutdated() {
    poolSpec.type = PoolUpdatePolicy.Type.OPPORTUNISTIC;
    poolSpec.size = 1;
    rack.with("aaaa").run();
    poolSpec.template = FakeTemplate.TUNED;
    poolSpec.size = 4;
    rack.run();
    rack.fail("pool-3", FakeHost.Fault.HUNG);

    poolSpec.size = 3;
    assertThat(rack.run()).containsExactly("delete pool-3");
    poolSpec.size = 2;
    assertThat(rack.run()).containsExactly("delete pool-1");
  }

  @Test
  void aForecastTellsOfMovesBesideAnUpdate() {
    poolSpec.size = 2;
    poolSpec.redistribution = PoolUpdatePolicy.Redistribution.NONE;
    rack.with("aa").run();
    rack.with("b").run();
    poolSpec.redistribution = null;
    poolSpec.template = FakeTemplate.TUNED;
    assertThat(PlanPreview.of(poolSpec.desired(), rack.memberList, rack.inputs()))
        .extracting(item -> item.member() + " " + item.impact())
        .containsExactly("pool-1 UPDATE", "pool-2 UPDATE", "pool-2 WIPE");
  }

  @Test
  void noNameIsUsedTwice() {
    rack.with("aaa").run();
    poolSpec.size = 1;
    rack.run();
    poolSpec.size = 2;
    rack.run();

    assertThat(rack.names()).containsExactly("pool-1", "pool-4");
  }

  @Test
  void aHostThatCouldNotBeFreedIsPassedOverWithTheReason() {
    FakeRack rack = new FakeRack().with("aaa");
    rack.servers.get(2).limits = new HostLimits("x86_64", false, true, false, null);

    assertThat(rack.run()).containsExactly("create pool-1", "create pool-2");
    assertThat(rack.plan.holds())
        .singleElement()
        .extracting(HeldChange::message)
        .asString()
        .contains("1 set to disablePowerOff");
  }
}
