package dev.slipway.talos.decide;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** One rule each, on a {@link ModelCluster} where nothing else goes wrong. */
class DecisionsTest {
  private final ModelCluster site = new ModelCluster(6);
  private final ModelMachine machine = site.machine("pool-1");
  private final ModelServer server = machine.server;

  @Test
  void membersRestartTogetherAsFarAsThePoolAllowsAndEachOnce() {
    site.machines.values().forEach(each -> each.orders = each.orders.withRestarts(1));

    run(10);

    assertThat(site.mostDown).isEqualTo(ModelCluster.MAX_UNAVAILABLE);
    assertThat(site.machines.values())
        .filteredOn(each -> each.member)
        .extracting(each -> each.server.calls)
        .containsOnly(List.of("Drain", "Reboot", "Uncordon"));
  }

  @Test
  void aNodeServesWhileItsInstallerIsPulled() {
    ModelServer first = site.machine("cp-1").server;
    first.pull = Duration.ofMinutes(15);
    site.change(() -> site.version = "v1.12.6");

    run(14);
    assertThat(site.machine("cp-1").reason()).isEqualTo("PullingInstaller");
    assertThat(first.cordoned).isFalse();

    run(20);
    assertThat(first.calls).containsExactly("Pull", "Drain", "Upgrade", "Uncordon");
  }

  @Test
  void anInstallerThatDoesNotExistStopsTheUpgradeBeforeAnyDrain() {
    site.change(() -> site.version = "v1.12.99");

    run(10);

    assertThat(site.machine("cp-1").reason()).isEqualTo("UpgradeRefused");
    assertThat(site.machines.values())
        .allMatch(each -> each.server.calls.isEmpty() && !each.server.cordoned);
  }

  @Test
  void aServerThatTakesAQuarterOfAnHourToBootIsLeftToIt() {
    server.boot = Duration.ofMinutes(15);
    machine.orders = machine.orders.withRestarts(1);

    run(20);

    assertThat(server.calls).containsExactly("Drain", "Reboot", "Uncordon");
  }

  @Test
  void anUpgradeStartsOnlyInAWindowAndIsFinishedOutsideIt() {
    ModelServer first = site.machine("cp-1").server;
    first.boot = Duration.ofMinutes(15);
    site.spec =
        site.spec.withMaintenance(
            new MaintenanceSchedule(
                "UTC",
                List.of(new MaintenanceSchedule.Window("0 1 * * *", Duration.ofMinutes(5))),
                List.of()));
    site.change(() -> site.version = "v1.12.6");

    run(59);
    assertThat(site.machine("cp-1").reason()).isEqualTo(MaintenanceSchedule.AWAITING_WINDOW);
    assertThat(first.calls).isEmpty();

    run(60);
    assertThat(first.calls).containsExactly("Pull", "Drain", "Upgrade", "Uncordon");
    assertThat(site.machine("cp-2").server.calls).isEmpty();
  }

  @Test
  void aHungMemberIsPowerCycledWithNoTurnAndNoDrain() {
    server.hung = true;
    machine.orders = machine.orders.withRestarts(1);

    site.tick();

    assertThat(server.calls).containsExactly("PowerCycle");
  }

  @Test
  void aHostIsFreedOnlyOnceItsSilentNodeHasPoweredOff() {
    machine.deleting = true;
    while (server.answers()) {
      site.tick();
    }
    site.tick();
    assertThat(machine.reason()).isEqualTo("Resetting");

    run(1);
    assertThat(machine.gone).isTrue();
  }

  @Test
  void aNetworkChangeThatCutsANodeOffIsNeverConfirmedAndGoesNoFurther() {
    ModelServer first = site.machine("cp-1").server;
    first.cutOffByNetworkChanges = true;
    site.change(() -> site.config = ModelServer.config("network", 1));

    run(10);

    assertThat(first.calls).containsExactly("DryRun", "TRY");
    assertThat(site.machine("cp-1").reason()).isEqualTo("NetworkChangeReverted");
    assertThat(server.calls).isEmpty();
  }

  @Test
  void aRebootThatOnlyTheDryRunShowsWaitsWhileAnotherNodeIsDown() {
    site.machine("cp-3").server.hung = true;
    site.tick();
    site.change(() -> site.config = ModelServer.config("env", 1));

    run(10);

    assertThat(site.machines.values())
        .noneMatch(each -> each.server.cordoned || each.server.calls.contains("Reboot"));
  }

  @Test
  void noNewImageGoesOverAVolumeUntilThatIsApproved() {
    server.volumes.add("shop/db");
    machine.orders = machine.orders.withReimages(1);

    run(5);
    assertThat(machine.reason()).isEqualTo("VolumesAtRisk");
    assertThat(server.calls).isEmpty();
    assertThat(site.hasTurn("pool-1")).isFalse();

    machine.approve();
    run(5);
    assertThat(server.calls).containsExactly("Drain", "Reset", "Image", "Uncordon");
  }

  @Test
  void aNewImageThatIsWithdrawnWhileItWaitsNeverComes() {
    server.volumes.add("shop/db");
    machine.orders = machine.orders.withReimages(1);
    run(1);

    machine.withdrawn = 1;
    server.volumes.clear();
    run(5);

    assertThat(server.calls).isEmpty();
    assertThat(machine.status.membership().done()).isEqualTo(machine.orders);
  }

  @Test
  void aMemberIsNotImagedDuringATrialNorWithTheConfigThatCutItOff() {
    site.machines.values().forEach(each -> each.server.cutOffByNetworkChanges = each.member);
    site.change(() -> site.config = ModelServer.config("network", 1));
    while (!machine.reason().equals("TryingNetwork")) {
      site.tick();
    }

    machine.orders = machine.orders.withReimages(1);
    run(10);

    assertThat(machine.reason()).isEqualTo("ConfigNotSafe");
    assertThat(server.calls).containsExactly("DryRun", "TRY");
    assertThat(site.machine("pool-3").server.calls).isEmpty();
  }

  @Test
  void aChangeWithNoRebootWaitsWhileThePoolHasNoMemberToSpare() {
    List.of("pool-5", "pool-6").forEach(name -> site.machine(name).server.hung = true);
    site.tick();
    site.change(() -> site.config = ModelServer.config("labels", 1));

    run(5);

    assertThat(site.machine("cp-3").server.config).isEqualTo(site.config);
    assertThat(server.calls).isEmpty();
  }

  @Test
  void aWipeCountsAsDoneOnlyIfTheHostWasSeenToPowerOff() {
    ModelMachine unseen = site.machine("pool-2");
    unseen.metal3SeesPower = false;
    machine.deleting = unseen.deleting = true;

    run(5);

    assertThat(machine.outcomes).last().isInstanceOf(Outcome.Pruned.class);
    assertThat(unseen.outcomes)
        .noneMatch(Outcome.Pruned.class::isInstance)
        .last()
        .asString()
        .contains("not seen to power off");
  }

  @Test
  void aRunningNodeWithNoNodeIsNotWiped() {
    server.hasNode = false;
    machine.deleting = true;

    run(5);

    assertThat(machine.reason()).isEqualTo("NodeNotFound");
    assertThat(server.calls).isEmpty();
  }

  @Test
  void aMemberThatIsAskedToLeaveAnswersOnlyOnceItsDataMayGo() {
    server.volumes.add("shop/db");
    machine.askedToLeave = true;

    run(1);
    assertThat(machine.reason()).isEqualTo("VolumesAtRisk");
    assertThat(machine.status.membership().mayLeave()).isFalse();

    machine.approve();
    run(1);
    assertThat(machine.status.membership().mayLeave()).isTrue();
    assertThat(server.calls).isEmpty();
  }

  @Test
  void aControlPlaneIsDrainedThenLeavesEtcdThenIsWiped() {
    ModelMachine leaving = site.machine("cp-1");
    leaving.deleting = true;

    run(5);

    assertThat(leaving.server.calls).containsExactly("Drain", "LeaveEtcd", "Reset");
  }

  @Test
  void aControlPlaneThatEtcdCannotSpareIsNotEvenDrained() {
    site.machine("cp-2").server.hung = true;
    ModelMachine leaving = site.machine("cp-1");
    leaving.deleting = true;

    run(5);

    assertThat(leaving.reason()).isEqualTo("QuorumAtRisk");
    assertThat(leaving.server.cordoned).isFalse();
  }

  @Test
  void existingNodesThatAreAsTheirSpecsAskGetNoCall() {
    site.makeExisting(() -> site.config);
    run(5);

    assertThat(site.machines.values())
        .allMatch(each -> each.reason().equals("Ready") && each.server.calls.isEmpty());
  }

  @Test
  void anExistingNodeThatDiffersIsChangedOnlyOnceThatVeryChangeIsApproved() {
    site.makeExisting(() -> site.config);
    ModelMachine old = site.machine("old-1");
    old.standForExisting(ModelServer.config("labels", 7));
    run(1);
    old.approve();
    site.change(() -> site.config = ModelServer.config("labels", 1));
    run(5);
    assertThat(old.reason()).isEqualTo("TakeoverNeedsApproval");
    assertThat(old.server.calls).isEmpty();

    site.machines.values().forEach(ModelMachine::approve);
    run(5);
    assertThat(old.server.config).isEqualTo(site.config);
  }

  @Test
  void anExistingNodeIsResetOnlyAfterAnApprovalAndItsVolumesNeedTheirOwn() {
    site.makeExisting(() -> site.config);
    run(1);
    ModelMachine old = site.machine("cp-1");
    old.server.volumes.add("shop/db");
    old.deleting = true;
    run(5);
    assertThat(old.reason()).isEqualTo("ResetNeedsApproval");
    assertThat(site.hasTurn("cp-1")).isFalse();

    old.approve();
    run(5);
    assertThat(old.reason()).isEqualTo("VolumesAtRisk");
    assertThat(old.server.calls).isEmpty();

    old.approve();
    run(5);
    assertThat(old.server.calls).containsExactly("Drain", "LeaveEtcd", "Reset");
    assertThat(old.gone).isTrue();
  }

  @Test
  void deletingAMachineThatNeverTookItsNodeOverLeavesTheNodeAlone() {
    site.makeExisting(() -> ModelServer.config("labels", 7));
    run(1);
    ModelMachine old = site.machine("cp-1");
    old.deleting = true;
    run(1);

    assertThat(old.gone).isTrue();
    assertThat(old.server.calls).isEmpty();
  }

  private void run(int minutes) {
    site.run(Duration.ofMinutes(minutes));
  }
}
