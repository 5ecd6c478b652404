package dev.slipway.pools.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.pool.FixedOrPercent;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HealingTest {
  private final Rack rack = new Rack().with("aaaaaaa");
  private final Wish wish = rack.wish;

  @BeforeEach
  void fill() {
    wish.healing = new MachinePoolSpec.AutoHealing(null, 30, null);
    rack.run();
  }

  @Test
  void stopsAtTheFirstRemedyThatHelps() {
    rack.fail("pool-1", Server.Fault.HUNG);
    assertThat(rack.run()).containsExactly("reboot pool-1");

    rack.fail("pool-2", Server.Fault.CORRUPT);
    assertThat(rack.run()).containsExactly("reboot pool-2", "reimage pool-2");
  }

  @Test
  void aWipeThatWaitsIsWithdrawnOnceTheMemberIsWellAgain() {
    rack.nodes.get("pool-1").localVolumes = 1;
    rack.fail("pool-1", Server.Fault.CORRUPT);
    assertThat(rack.run()).containsExactly("reboot pool-1");
    assertThat(rack.holds()).containsExactly("WipeNeedsApproval");

    rack.fail("pool-1", Server.Fault.NONE);
    assertThat(rack.run()).containsExactly("refresh pool-1");

    rack.nodes.get("pool-1").localVolumes = 0;
    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).isEmpty();
  }

  @Test
  void aMemberThatIsCutOffByANetworkTrialHasNotFailed() {
    rack.nodes.get("pool-1").onTrial = true;
    rack.fail("pool-1", Server.Fault.HUNG);

    assertThat(rack.run()).isEmpty();
  }

  @Test
  void aServerThatTakesTwentyMinutesToBootIsLeftAloneAndItsDelayCountsFromItsFirstAnswer() {
    wish.healing = new MachinePoolSpec.AutoHealing(null, 300, null);
    Node slow = growBySlowServer();

    assertThat(rack.run()).containsExactly("create pool-4");
    assertThat(rack.run()).isEmpty();

    slow.booting = false;
    rack.fail("pool-4", Server.Fault.HUNG);
    rack.log.clear();
    IntStream.range(0, 29).forEach(tick -> rack.tick(() -> true));
    assertThat(rack.log).isEmpty();
    assertThat(rack.run()).containsExactly("reboot pool-4");
  }

  @Test
  void aServerThatNeverBootsIsHealedAndEachRemedyGetsTheTimeOfABoot() {
    growBySlowServer();

    assertThat(Stream.generate(rack::run).limit(7).map(Object::toString))
        .containsExactly(
            "[create pool-4]", "[]", "[]", "[reboot pool-4]", "[]", "[]", "[reimage pool-4]");
  }

  @Test
  void aBootingMemberDoesNotCountAsFailed() {
    growBySlowServer();
    rack.fail("pool-1", Server.Fault.HUNG);

    assertThat(rack.run()).containsExactlyInAnyOrder("create pool-4", "reboot pool-1");
  }

  @Test
  void rebootsThenReimagesThenTakesAnotherHost() {
    rack.fail("pool-1", Server.Fault.DEFECTIVE);

    assertThat(rack.run())
        .startsWith("reboot pool-1", "reimage pool-1")
        .contains("delete pool-1", "create pool-4")
        .hasSize(4);
    assertThat(rack.servers.get(0).setAside).isTrue();
  }

  @Test
  void leavesADeadHostAtOnce() {
    rack.fail("pool-1", Server.Fault.DEAD);

    assertThat(rack.run()).containsExactlyInAnyOrder("delete pool-1", "create pool-4");
  }

  @Test
  void waitsOutTheInitialDelay() {
    wish.healing = new MachinePoolSpec.AutoHealing(null, 1500, null);
    rack.fail("pool-1", Server.Fault.HUNG);

    assertThat(rack.run()).isEmpty();
    assertThat(rack.plan.wakeAt()).isPresent();
    assertThat(rack.run()).containsExactly("reboot pool-1");
  }

  @Test
  void healsNothingUnlessAsked() {
    wish.healing = null;
    rack.fail("pool-1", Server.Fault.HUNG);

    assertThat(rack.run()).isEmpty();
  }

  @Test
  void holdsWhenManyMembersFailAtOnce() {
    rack.fail("pool-1", Server.Fault.HUNG);
    rack.fail("pool-2", Server.Fault.HUNG);
    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).containsExactly("TooManyUnhealthy");

    wish.healing = new MachinePoolSpec.AutoHealing(null, 30, FixedOrPercent.fixed(2));
    assertThat(rack.run()).containsExactly("reboot pool-1", "reboot pool-2");
  }

  @Test
  void anUpdateDoesNotWipeWhatHealingHolds() {
    rack.fail("pool-1", Server.Fault.DEFECTIVE);
    rack.fail("pool-2", Server.Fault.DEFECTIVE);
    wish.template = Template.IMAGED;

    assertThat(rack.run()).doesNotContain("delete pool-1", "delete pool-2");
    assertThat(rack.plan.holds()).extracting(Hold::topic).contains(Hold.Topic.HEALING);
  }

  @Test
  void holdsWhileTheClusterCannotBeReached() {
    rack.reachable = false;
    rack.fail("pool-1", Server.Fault.HUNG);

    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).containsExactly("ClusterUnreachable");
  }

  @Test
  void wipesNoHostOverATemplateThatHasNeverWorked() {
    wish.template = Template.BAD_CONFIG;

    assertThat(rack.run()).containsExactly("refresh pool-1", "reboot pool-1");
    assertThat(rack.holds()).containsExactly("TemplateNeverHealthy");
  }

  @Test
  void givesUpAtTheThirdHostInOnePlace() {
    rack.servers.stream()
        .filter(server -> server.holder == null)
        .forEach(server -> server.fault = Server.Fault.DEFECTIVE);
    rack.fail("pool-1", Server.Fault.DEAD);
    rack.run();

    assertThat(rack.servers).filteredOn(server -> server.setAside).hasSize(2);
    assertThat(rack.holds()).containsExactly("HealingGaveUp");
  }

  private Node growBySlowServer() {
    wish.size = 4;
    rack.tick(() -> true);
    rack.tick(() -> true);
    Node slow = rack.nodes.get("pool-4");
    slow.booting = true;
    return slow;
  }
}
