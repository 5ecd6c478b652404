package dev.slipway.talos.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Condition;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.talos.secrets.BootstrapRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class BootstrapPlannerTest {
  private static final String ENDPOINT = "https://10.0.0.9:6443";
  private static final BootstrapRecord ASKED_A =
      new BootstrapRecord("a", "uid-a", "ip-a", ENDPOINT, false, false);

  @Test
  void asksTheMarkedMachineOnceItsTalosApiAnswers() {
    assertThat(decide(null, up("b", false, false), up("a", true, false)))
        .isEqualTo(new BootstrapPlanner.Ask(ASKED_A));
    ClusterMachine booting =
        new ClusterMachine(
            "a",
            "uid-a",
            MachineSpec.Role.CONTROLPLANE,
            "",
            true,
            false,
            false,
            null,
            false,
            true,
            waiting("Booting"),
            MachineStatus.NONE,
            false);
    assertThat(reason(decide(null, up("b", false, false), booting)))
        .isEqualTo("WaitingForBootstrapMachine");
  }

  @Test
  void saysSoWhenNoMachineIsMarked() {
    assertThat(reason(decide(null, up("a", false, false)))).isEqualTo("NoBootstrapMachine");
  }

  @Test
  void asksOnlyTheFirstNodeAfterItsReplyIsLostAndTheMarkHasMoved() {
    assertThat(decide(ASKED_A, up("a", false, false), up("b", true, false)))
        .isEqualTo(new BootstrapPlanner.Ask(ASKED_A));
  }

  @Test
  void asksNoSuccessorOfTheFirstNodeEvenAtItsNameAndAddress() {
    ClusterMachine successor =
        new ClusterMachine(
            "a",
            "another-uid",
            MachineSpec.Role.CONTROLPLANE,
            "",
            true,
            false,
            false,
            "ip-a",
            false,
            true,
            waiting("Booting"),
            MachineStatus.NONE,
            false);
    assertThat(reason(decide(ASKED_A, successor))).isEqualTo("BootstrapOutcomeUnknown");
    assertThat(decide(ASKED_A.completed(), successor))
        .isEqualTo(new BootstrapPlanner.Done(ASKED_A.completed()));
  }

  @Test
  void takesARunningEtcdAsProof() {
    assertThat(decide(ASKED_A, up("b", false, true)))
        .isEqualTo(new BootstrapPlanner.Done(ASKED_A.completed()));
    assertThat(decide(null, up("b", true, false), up("a", false, true)))
        .isEqualTo(new BootstrapPlanner.Done(ASKED_A.completed()));
  }

  @Test
  void aClusterIsNotReadyOnMachinesThatHaveNotSeenItsGeneration() {
    Condition ready =
        new Condition("Ready", Condition.Truth.TRUE, "Ready", "", null, Instant.EPOCH);
    Function<Boolean, Report> report =
        current ->
            ClusterReadiness.of(
                List.of(
                    new ClusterMachine(
                        "a",
                        "uid-a",
                        MachineSpec.Role.CONTROLPLANE,
                        "",
                        true,
                        false,
                        false,
                        "ip-a",
                        true,
                        current,
                        ready,
                        MachineStatus.NONE,
                        false)),
                Optional.empty());
    assertThat(report.apply(true).readiness().holds()).isTrue();
    assertThat(report.apply(false).readiness().holds()).isFalse();
  }

  @Test
  void aRunningClusterIsRecordedAsSuchWithTheEndpointThatItWasTakenOverAt() {
    assertThat(decide(BootstrapRecord.EXISTING, existing("a", MachineSpec.Role.CONTROLPLANE, true)))
        .isEqualTo(
            new BootstrapPlanner.Done(new BootstrapRecord("a", "uid-a", "", ENDPOINT, true, true)));
  }

  @Test
  void noNodeIsAskedOnceTheClusterHasHadAnExistingMachine() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      BootstrapRecord recorded = null;
      for (int run = 0; run < 8; run++) {
        // The marked Machine is always ready to obey. The existing one comes, goes and falls
        // silent.
        List<ClusterMachine> machines = new ArrayList<>(List.of(up("new", true, false)));
        if (run == 0 || random.nextBoolean()) {
          machines.add(
              existing(
                  "old",
                  random.nextBoolean() ? MachineSpec.Role.CONTROLPLANE : MachineSpec.Role.WORKER,
                  random.nextInt(6) == 0));
        }
        var decision = decide(recorded, machines.toArray(ClusterMachine[]::new));
        assertThat(decision)
            .as("seed %s", seed)
            .isInstanceOfAny(BootstrapPlanner.AwaitExisting.class, BootstrapPlanner.Done.class);
        recorded =
            decision instanceof BootstrapPlanner.Done done
                ? done.record()
                : BootstrapRecord.EXISTING;
      }
    }
  }

  private static ClusterMachine existing(String name, MachineSpec.Role role, boolean joined) {
    return new ClusterMachine(
        name,
        "uid-" + name,
        role,
        "",
        false,
        true,
        false,
        null,
        joined,
        true,
        waiting("NodeUnreachable"),
        MachineStatus.NONE,
        false);
  }

  private static BootstrapPlanner.Decision decide(
      BootstrapRecord recorded, ClusterMachine... machines) {
    return BootstrapPlanner.decide(Optional.ofNullable(recorded), List.of(machines), ENDPOINT);
  }

  private static String reason(BootstrapPlanner.Decision decision) {
    return ((BootstrapPlanner.Wait) decision).obstacle().reason();
  }

  private static ClusterMachine up(String name, boolean marked, boolean joined) {
    return new ClusterMachine(
        name,
        "uid-" + name,
        MachineSpec.Role.CONTROLPLANE,
        "",
        marked,
        false,
        false,
        "ip-" + name,
        joined,
        true,
        waiting("Joining"),
        MachineStatus.NONE,
        false);
  }

  private static Condition waiting(String reason) {
    return new Condition("Ready", Condition.Truth.FALSE, reason, "", null, Instant.EPOCH);
  }
}
