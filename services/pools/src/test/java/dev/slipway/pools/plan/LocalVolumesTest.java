package dev.slipway.pools.plan;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LocalVolumesTest {
  @Test
  void aShrinkTakesMembersWithoutDataFirst() {
    FakeRack rack = new FakeRack().with("aaa");
    rack.run();
    rack.nodes.get("pool-3").localVolumes = 1;
    rack.nodes.get("pool-2").localVolumes = 1;
    rack.poolSpec.size = 2;

    assertThat(rack.run()).containsExactly("delete pool-1");
  }

  @Test
  void noMemberWithDataIsMovedToEvenOutTheZones() {
    FakeRack rack = new FakeRack().with("aaa");
    rack.run();
    rack.nodes.values().forEach(node -> node.localVolumes = 1);
    rack.with("bb");

    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).containsExactly("ZonesUneven");

    rack.nodes.get("pool-1").localVolumes = 0;
    assertThat(rack.run()).containsExactly("create pool-4", "delete pool-1");
  }

  @Test
  void aMemberWithDataStaysOneUntilItsWipeIsApprovedSoTheSizeCanBeCorrected() {
    FakeRack rack = new FakeRack().with("aaa");
    rack.run();
    rack.nodes.values().forEach(node -> node.localVolumes = 1);

    rack.poolSpec.size = 2;
    assertThat(rack.run()).isEmpty();
    assertThat(rack.nodes.get("pool-3").ask.toLeave()).isTrue();

    rack.poolSpec.size = 3;
    assertThat(rack.run()).isEmpty();
    assertThat(rack.nodes.values()).noneMatch(node -> node.ask.toLeave() || node.deleting);

    rack.poolSpec.size = 2;
    rack.nodes.get("pool-3").approved = true;
    assertThat(rack.run()).containsExactly("delete pool-3");
  }
}
