package dev.slipway.pools.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.PoolMemberConfig;
import dev.slipway.model.kinds.pool.PoolUpdatePolicy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StateTest {
  private final Rack rack = new Rack().with("aaaa");
  private final Wish wish = rack.wish;

  @Test
  void aMemberKeepsItsNameHostAndDiskThroughUpdatesAndHealing() {
    wish.size = 1;
    wish.configs = Map.of("db", Wish.withDisk("host-3", false));
    wish.healing = new MachinePoolSpec.AutoHealing(null, 30, null);
    rack.run();

    wish.template = Template.IMAGED;
    assertThat(rack.run()).containsExactly("reimage db");
    rack.fail("db", Server.Fault.DEFECTIVE);
    assertThat(rack.run()).containsExactly("reboot db", "reimage db");

    assertThat(rack.holds()).containsExactly("StatefulHostFailed");
    assertThat(rack.servers.get(2).data).isEqualTo("db");
  }

  @Test
  void theDeleteRuleAppliesOnlyWhenAMemberLeaves() {
    wish.size = 2;
    wish.disks = Map.of("sdb", false);
    rack.run();
    wish.size = 1;
    rack.run();
    wish.disks = Map.of("sdb", true);
    wish.template = Template.IMAGED;
    rack.run();
    assertThat(rack.servers).extracting(server -> server.data).startsWith("pool-1", "pool-2");

    wish.size = 0;
    rack.run();
    assertThat(rack.servers).extracting(server -> server.data).startsWith(null, "pool-2");
  }

  @Test
  void aConfiguredMemberGoesLastAndComesBackToItsDisk() {
    wish.configs = Map.of("db", Wish.withDisk("host-3", false));
    rack.run();
    wish.size = 1;
    rack.run();
    assertThat(rack.names()).containsExactly("db");

    wish.size = 0;
    rack.run();
    wish.size = 1;
    rack.run();
    assertThat(rack.nodes.get("db").server.ref.name()).isEqualTo("host-3");
  }

  @Test
  void noHostIsTakenWhoseSystemDiskWouldHaveToBeKept() {
    wish.disks = Map.of("sda", false);

    assertThat(rack.run()).isEmpty();
    assertThat(rack.plan.holds().get(0).message()).contains("4 without sda beside the system disk");
  }

  @Test
  void aDiskThatNoHostHasIsNamed() {
    wish.size = 1;
    wish.configs = Map.of("db", Wish.withDisk("host-9", false));

    assertThat(rack.run()).isEmpty();
    assertThat(rack.plan.holds())
        .extracting(Hold::message)
        .containsExactly("Member db cannot be made: no host has the disk serial-host-9");
  }

  @Test
  void aMembersOwnConfigFollowsItsOwnActions() {
    wish.size = 1;
    wish.configs = Map.of("db", metadata("one", Disruption.NONE, Disruption.REPLACE, false));
    rack.run();

    wish.configs = Map.of("db", metadata("two", Disruption.NONE, Disruption.NONE, false));
    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).containsExactly("TooDisruptive");

    wish.configs = Map.of("db", metadata("two", Disruption.RESTART, Disruption.REPLACE, false));
    assertThat(rack.run()).containsExactly("reboot db");
  }

  @Test
  void aRemovedConfigGoesAtTheNextUpdateUnlessItAsksToGoAtOnce() {
    wish.size = 2;
    wish.configs =
        Map.of(
            "lazy",
            metadata("one", Disruption.NONE, Disruption.REPLACE, false),
            "eager",
            metadata("one", Disruption.NONE, Disruption.REPLACE, true));
    rack.run();

    wish.configs = Map.of();
    assertThat(rack.run()).containsExactly("refresh eager");
    assertThat(rack.plan.behind()).containsExactly("lazy");

    wish.template = Template.TUNED;
    rack.run();
    assertThat(rack.roster.members()).allMatch(member -> member.config == null);
  }

  @Test
  void aDiskThatIsNeverToBeDeletedOutlivesItsEntry() {
    wish.size = 1;
    wish.method = PoolUpdatePolicy.Method.RECREATE;
    wish.configs = Map.of("db", Wish.withDisk("host-3", false));
    rack.run();
    wish.configs = Map.of();
    wish.template = Template.IMAGED;
    assertThat(forecast()).singleElement().asString().endsWith("serial-host-3 is kept");
    assertThat(rack.run()).containsExactly("reimage db");
    assertThat(rack.plan.behind()).isEmpty();
    wish.size = 0;
    rack.run();
    assertThat(rack.servers.get(2).data).isEqualTo("db");
    assertThat(rack.servers.get(2).setAside).isTrue();
  }

  @Test
  void anEntryCanMoveOnFromADiskThatHasBeenTakenOut() {
    wish.size = 1;
    wish.configs = Map.of("db", Wish.withDisk("host-3", false));
    rack.run();
    rack.roster.members().get(0).config = Wish.withDisk("gone", false);
    assertThat(rack.run()).containsExactly("refresh db");
    assertThat(rack.nodes.get("db").ask.care().disks()).containsExactly("serial-host-3");
  }

  @Test
  void aForecastTellsOfADiskThatLosesItsProtection() {
    wish.size = 1;
    wish.disks = Map.of("sdb", false);
    rack.run();
    assertThat(forecast()).isEmpty();
    wish.disks = Map.of("sdb", true);
    assertThat(forecast()).containsExactly("sdb is from now on erased when it leaves");
    wish.disks = Map.of();
    assertThat(forecast()).singleElement().asString().startsWith("sdb is no longer kept");
  }

  @Test
  void anEntryThatAFullPoolHasNoPlaceForSaysSo() {
    rack.run();
    wish.configs = Map.of("db", Wish.withDisk("host-4", false));
    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).containsExactly("NoPlaceForMember");
    wish.size = 4;
    assertThat(rack.run()).containsExactly("create db");
    assertThat(rack.holds()).isEmpty();
  }

  @Test
  void aMemberWhoseHostHasGoneToAnotherSaysSo() {
    wish.size = 1;
    wish.configs = Map.of("db", Wish.withDisk("host-3", false));
    rack.tick(() -> true);
    rack.servers.get(2).holder = "stranger";
    rack.run();
    assertThat(rack.holds()).containsExactly("NoHostForMember");
  }

  private List<String> forecast() {
    return Forecast.of(wish.goal(), rack.roster, rack.world()).stream()
        .map(Forecast.Item::detail)
        .toList();
  }

  private static PoolMemberConfig metadata(
      String role, Disruption least, Disruption most, boolean removeState) {
    return new PoolMemberConfig(
        least, most, removeState, new PoolMemberConfig.State(Map.of(), Map.of("role", role)));
  }
}
