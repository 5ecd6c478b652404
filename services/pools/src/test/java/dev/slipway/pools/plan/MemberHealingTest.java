package dev.slipway.pools.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.pool.FixedOrPercent;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MemberHealingTest {
  private final FakeRack rack = new FakeRack().with("aaaaaaa");
  private final EditablePoolSpec poolSpec = rack.poolSpec;

  @BeforeEach
  void fill() {
    poolSpec.healing = new MachinePoolSpec.AutoHealing(null, 30, null);
    rack.run();
  }

  @Test
  void stopsAtTheFirstRemedyThatHelps() {
    rack.fail("pool-1", FakeHost.Fault.HUNG);
    assertThat(rack.run()).containsExactly("reboot pool-1");

    rack.fail("pool-2", FakeHost.Fault.CORRUPT);
    assertThat(rack.run()).containsExactly("reboot pool-2", "reimage pool-2");
  }

  @Test
  void aWipeThatWaitsIsWithdrawnOnceTheMemberIsWellAgain() {
    rack.nodes.get("pool-1").localVolumes = 1;
    rack.fail("pool-1", FakeHost.Fault.CORRUPT);
    assertThat(rack.run()).containsExactly("reboot pool-1");
    assertThat(rack.holds()).containsExactly("WipeNeedsApproval");

    rack.fail("pool-1", FakeHost.Fault.NONE);
    assertThat(rack.run()).containsExactly("refresh pool-1");

    rack.nodes.get("pool-1").localVolumes = 0;
    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).isEmpty();
  }

  @Test
  void aMemberThatIsCutOffByANetworkTrialHasNotFailed() {
    rack.nodes.get("pool-1").onTrial = true;
    rack.fail("pool-1", FakeHost.Fault.HUNG);

    assertThat(rack.run()).isEmpty();
  }

  @Test
  void aServerThatTakesTwentyMinutesToBootIsLeftAloneAndItsDelayCountsFromItsFirstAnswer() {
    poolSpec.healing = new MachinePoolSpec.AutoHealing(null, 300, null);
    FakeMachine slow = growBySlowServer();

    assertThat(rack.run()).containsExactly("create pool-4");
    assertThat(rack.run()).isEmpty();

    slow.booting = false;
    rack.fail("pool-4", FakeHost.Fault.HUNG);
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
    rack.fail("pool-1", FakeHost.Fault.HUNG);

    assertThat(rack.run()).containsExactlyInAnyOrder("create pool-4", "reboot pool-1");
  }

  @Test
  void rebootsThenReimagesThenTakesAnotherHost() {
    rack.fail("pool-1", FakeHost.Fault.DEFECTIVE);

    assertThat(rack.run())
        .startsWith("reboot pool-1", "reimage pool-1")
        .contains("delete pool-1", "create pool-4")
        .hasSize(4);
    assertThat(rack.servers.get(0).setAside).isTrue();
  }

  @Test
  void leavesADeadHostAtOnce() {
    rack.fail("pool-1", FakeHost.Fault.DEAD);

    assertThat(rack.run()).containsExactlyInAnyOrder("delete pool-1", "create pool-4");
  }

  @Test
  void waitsOutTheInitialDelay() {
    poolSpec.healing = new MachinePoolSpec.AutoHealing(null, 1500, null);
    rack.fail("pool-1", FakeHost.Fault.HUNG);

    assertThat(rack.run()).isEmpty();
    assertThat(rack.plan.wakeAt()).isPresent();
    assertThat(rack.run()).containsExactly("reboot pool-1");
  }

  @Test
  void healsNothingUnlessAsked() {
    poolSpec.healing = null;
    rack.fail("pool-1", FakeHost.Fault.HUNG);

    assertThat(rack.run()).isEmpty();
  }

  @Test
  void holdsWhenManyMembersFailAtOnce() {
    rack.fail("pool-1", FakeHost.Fault.HUNG);
    rack.fail("pool-2", FakeHost.Fault.HUNG);
    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).containsExactly("TooManyUnhealthy");

    poolSpec.healing = new MachinePoolSpec.AutoHealing(null, 30, FixedOrPercent.fixed(2));
    assertThat(rack.run()).containsExactly("reboot pool-1", "reboot pool-2");
  }

  @Test
  void anUpdateDoesNotWipeWhatHealingHolds() {
    rack.fail("pool-1", FakeHost.Fault.DEFECTIVE);
    rack.fail("pool-2", FakeHost.Fault.DEFECTIVE);
    poolSpec.template = FakeTemplate.IMAGED;

    assertThat(rack.run()).doesNotContain("delete pool-1", "delete pool-2");
    assertThat(rack.plan.holds()).extracting(HeldChange::topic).contains(HeldChange.Topic.HEALING);
  }

  @Test
  void holdsWhileTheClusterCannotBeReached() {
    rack.reachable = false;
    rack.fail("pool-1", FakeHost.Fault.HUNG);

    assertThat(rack.run()).isEmpty();
    assertThat(rack.holds()).containsExactly("ClusterUnreachable");
  }

  @Test
  void wipesNoHostOverATemplateThatHasNeverWorked() {
    poolSpec.template = FakeTemplate.BAD_CONFIG;

    assertThat(rack.run()).containsExactly("refresh pool-1", "reboot pool-1");
    assertThat(rack.holds()).containsExactly("TemplateNeverHealthy");
  }

  @Test
  void givesUpAtTheThirdHostInOnePlace() {
    rack.servers.stream()
        .filter(server -> server.holder == null)
        .forEach(server -> server.fault = FakeHost.Fault.DEFECTIVE);
    rack.fail("pool-1", FakeHost.Fault.DEAD);
    rack.run();

    assertThat(rack.servers).filteredOn(server -> server.setAside).hasSize(2);
    assertThat(rack.holds()).containsExactly("HealingGaveUp");
  }

  private FakeMachine growBySlowServer() {
    poolSpec.size = 4;
    rack.tick(() -> true);
    rack.tick(() -> true);
    FakeMachine slow = rack.nodes.get("pool-4");
    slow.booting = true;
    return slow;
  }
}
