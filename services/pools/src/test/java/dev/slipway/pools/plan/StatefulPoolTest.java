package dev.slipway.pools.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.PoolMemberConfig;
import dev.slipway.model.kinds.pool.PoolUpdatePolicy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StatefulPoolTest {
  private final FakeRack rack = new FakeRack().with("aaaa");
  private final EditablePoolSpec poolSpec = rack.poolSpec;

  @Test
  void aMemberKeepsItsNameHostAndDiskThroughUpdatesAndHealing() {
    poolSpec.size = 1;
    poolSpec.configs = Map.of("db", EditablePoolSpec.withDisk("host-3", false));
    poolSpec.healing = new MachinePoolSpec.AutoHealing(null, 30, null);
    rack.run();

    poolSpec.template = FakeTemplate.IMAGED;
    assertThat(rack.run()).containsExactly("reimage db");
    rack.fail("db", FakeHost.Fault.DEFECTIVE);
    assertThat(rack.run()).containsExactly("reboot db", "reimage db");

    assertThat(rack.holds()).containsExactly("StatefulHostFailed");
    assertThat(rack.servers.get(2).data).isEqualTo("db");
  }

  @Test
  void theDeleteRuleAppliesOnlyWhenAMemberLeaves() {
    poolSpec.size = 2;
    poolSpec.disks = Map.of("sdb", false);
    rack.run();
    poolSpec.size = 1;
    rack.run();
    poolSpec.disks = Map.of("sdb", true);
    poolSpec.template = FakeTemplate.IMAGED;
    rack.run();
    assertThat(rack.servers).extracting(server -> server.data).startsWith("pool-1", "pool-2");

    poolSpec.size = 0;
    rack.run();
    assertThat(rack.servers).extracting(server -> server.data).startsWith(null, "pool-2");
  }

  @Test
  void aConfiguredMemberGoesLastAndComesBackToItsDisk() {
    poolSpec.configs = Map.of("db", EditablePoolSpec.withDisk("host-3", false));
    rack.run();
    poolSpec.size = 1;
    rack.run();
    assertThat(rack.names()).containsExactly("db");

    poolSpec.size = 0;
    rack.run();
    poolSpec.size = 1;
    rack.run();
    assertThat(rack.nodes.get("db").server.ref.name()).isEqualTo("host-3");
  }

  @Test
  void noHostIsTakenWhoseSystemDiskWouldHaveToBeKept() {
    poolSpec.disks = Map.of("sda", false);

    assertThat(rack.run()).isEmpty();
    assertThat(rack.plan.holds().get(0).message()).contains("4 without sda beside the system disk");
  }

  @Test
  void aDiskThatNoHostHasIsNamed() {
    poolSpec.size = 1;
    poolSpec.configs = Map.of("db", EditablePoolSpec.withDisk("host-9", false));

    assertThat(rack.run()).isEmpty();
    assertThat(rack.plan.holds())
        .extracting(HeldChange::message)
        .containsExactly("Member db cannot be made: no host has the disk serial-host-9");
  }

  @Test
  void aMembersOwnConfigFollowsItsOwnActions() {
    poolSpec.size = 1;
    poolSpec.configs = Map.of("db", metadata("one", Disruption.NONE, Disruption.REPLACE, false));
    rack.run();

    poolSpec.configs = Map.of("db", metadata("two", Disruption.NONE, Disruption.NONE, false));
    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).containsExactly("TooDisruptive");

    poolSpec.configs = Map.of("db", metadata("two", Disruption.RESTART, Disruption.REPLACE, false));
    assertThat(rack.run()).containsExactly("reboot db");
  }

  @Test
  void aRemovedConfigGoesAtTheNextUpdateUnlessItAsksToGoAtOnce() {
    poolSpec.size = 2;
    poolSpec.configs =
        Map.of(
            "lazy",
            metadata("one", Disruption.NONE, Disruption.REPLACE, false),
            "eager",
            metadata("one", Disruption.NONE, Disruption.REPLACE, true));
    rack.run();

    poolSpec.configs = Map.of();
    assertThat(rack.run()).containsExactly("refresh eager");
    assertThat(rack.plan.behind()).containsExactly("lazy");

    poolSpec.template = FakeTemplate.TUNED;
    rack.run();
    assertThat(rack.memberList.members()).allMatch(member -> member.config == null);
  }

  @Test
  void aDiskThatIsNeverToBeDeletedOutlivesItsEntry() {
    poolSpec.size = 1;
    poolSpec.method = PoolUpdatePolicy.Method.RECREATE;
    poolSpec.configs = Map.of("db", EditablePoolSpec.withDisk("host-3", false));
    rack.run();
    poolSpec.configs = Map.of();
    poolSpec.template = FakeTemplate.IMAGED;
    assertThat(forecast()).singleElement().asString().endsWith("serial-host-3 is kept");
    assertThat(rack.run()).containsExactly("reimage db");
    assertThat(rack.plan.behind()).isEmpty();
    poolSpec.size = 0;
    rack.run();
    assertThat(rack.servers.get(2).data).isEqualTo("db");
    assertThat(rack.servers.get(2).setAside).isTrue();
  }

  @Test
  void anEntryCanMoveOnFromADiskThatHasBeenTakenOut() {
    poolSpec.size = 1;
    poolSpec.configs = Map.of("db", EditablePoolSpec.withDisk("host-3", false));
    rack.run();
    rack.memberList.members().get(0).config = EditablePoolSpec.withDisk("gone", false);
    assertThat(rack.run()).containsExactly("refresh db");
    assertThat(rack.nodes.get("db").ask.care().disks()).containsExactly("serial-host-3");
  }

  @Test
  void aForecastTellsOfADiskThatLosesItsProtection() {
    poolSpec.size = 1;
    poolSpec.disks = Map.of("sdb", false);
    rack.run();
    assertThat(forecast()).isEmpty();
    poolSpec.disks = Map.of("sdb", true);
    assertThat(forecast()).containsExactly("sdb is from now on erased when it leaves");
    poolSpec.disks = Map.of();
    assertThat(forecast()).singleElement().asString().startsWith("sdb is no longer kept");
  }

  @Test
  void anEntryThatAFullPoolHasNoPlaceForSaysSo() {
    rack.run();
    poolSpec.configs = Map.of("db", EditablePoolSpec.withDisk("host-4", false));
    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).containsExactly("NoPlaceForMember");
    poolSpec.size = 4;
    assertThat(rack.run()).containsExactly("create db");
    assertThat(rack.holds()).isEmpty();
  }

  @Test
  void aMemberWhoseHostHasGoneToAnotherSaysSo() {
    poolSpec.size = 1;
    poolSpec.configs = Map.of("db", EditablePoolSpec.withDisk("host-3", false));
    rack.tick(() -> true);
    rack.servers.get(2).holder = "stranger";
    rack.run();
    assertThat(rack.holds()).containsExactly("NoHostForMember");
  }

  private List<String> forecast() {
    return PlanPreview.of(poolSpec.desired(), rack.memberList, rack.inputs()).stream()
        .map(PlanPreview.Item::detail)
        .toList();
  }

  private static PoolMemberConfig metadata(
      String role, Disruption least, Disruption most, boolean removeState) {
    return new PoolMemberConfig(
        least, most, removeState, new PoolMemberConfig.State(Map.of(), Map.of("role", role)));
  }
}
