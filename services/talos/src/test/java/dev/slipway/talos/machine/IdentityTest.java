package dev.slipway.talos.machine;

import static dev.slipway.model.kinds.MachineSpec.Role.CONTROLPLANE;
import static dev.slipway.model.kinds.MachineSpec.Role.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.talos.Fixtures;
import dev.slipway.talos.api.NodeService;
import dev.slipway.talos.api.TalosFailure;
import dev.slipway.talos.change.Hold;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Whether a node is the one that a Machine takes it for. */
class IdentityTest {
  private static final TalosNodes.Probe SILENT = new TalosNodes.Silent(TalosFailure.UNREACHABLE);
  private static final TalosNodes.Probe ANSWERS =
      new TalosNodes.Answered("10.0.0.1", "v1.12.6", "openstack", "boot", true, null);

  @Test
  void aMachineWhoseAddressWentToAnotherNeitherResetsNorDrainsThatOne() {
    Findings dead = beside(Fixtures.running("b", WORKER, "10.0.0.1"), "10.0.0.1");

    assertThat(dead.ips()).isEmpty();
    assertThat(dead.addressConflict().map(Hold::reason)).contains("AddressShared");
    assertThat(Wipe.obstacle(true, dead, ANSWERS))
        .contains("another Machine's host has its address");
    assertThat(dead.nodeAmong(List.of(node("b")))).isEmpty();
    assertThat(dead.nodeAmong(List.of(node("b"), node("a")))).contains(node("a"));
  }

  @Test
  void aNodeAtAnAddressThatInspectionDidNotSeeIsKnownByItsBootAndThenByItsName() {
    Findings findings = new Findings(Fixtures.stored("a", 0, Fixtures.machine(WORKER, null), "{}"));
    NodeView own =
        new NodeView(
            "other",
            Set.of("10.9.9.9"),
            true,
            "",
            new NodeView.Software(null, "boot", false, null));
    assertThat(findings.nodeAmong(List.of(own))).isEmpty();

    findings.sawTalos((TalosNodes.Answered) ANSWERS);
    assertThat(findings.nodeAmong(List.of(node("a"), own))).contains(own);

    findings.sawNode(own);
    NodeView rebooted =
        new NodeView("other", Set.of("10.9.9.9"), false, "", NodeView.Software.UNKNOWN);
    assertThat(findings.nodeAmong(List.of(node("a"), rebooted))).contains(rebooted);
  }

  @Test
  void aBootAtASharedAddressProvesNothing() {
    Findings dead = beside(Fixtures.running("b", WORKER, "10.0.0.1"), "10.0.0.1");
    dead.sawTalos((TalosNodes.Answered) ANSWERS);

    assertThat(dead.identity().bootId()).isNull();
  }

  @Test
  void oneAddressOfItsOwnIsEnough() {
    Findings findings =
        beside(Fixtures.running("b", WORKER, "169.254.3.1", "10.0.0.2"), "169.254.3.1", "10.0.0.1");

    assertThat(findings.ips()).containsExactly("10.0.0.1");
    assertThat(Wipe.obstacle(true, findings, ANSWERS)).isEmpty();
    assertThat(Wipe.obstacle(true, findings, SILENT)).contains("it does not answer");
    assertThat(Wipe.obstacle(false, findings, ANSWERS))
        .contains("its host is not provisioned for this Machine");
  }

  @Test
  void aMachineThatLostItsHostHasNoClaimOnTheAddress() {
    var lost = Fixtures.stored("b", 0, Fixtures.machine(WORKER, null), "{talosAddress: 10.0.0.1}");

    assertThat(beside(lost, "10.0.0.1").ips()).containsExactly("10.0.0.1");
  }

  @Test
  void aWorkerThatAdoptedAControlPlaneIsHeldAlsoWhileThatIsSilent() {
    Optional<NodeConfig> controlPlane =
        Optional.of(new NodeConfig("machine: {type: controlplane}"));
    Optional<NodeConfig> worker = Optional.of(new NodeConfig("machine: {type: worker}"));
    var runsEtcd =
        new TalosNodes.Answered(
            "10.0.0.1",
            "v1.12.6",
            "openstack",
            "boot",
            true,
            new NodeService("etcd", "Running", true));

    assertThat(Roles.mismatch(WORKER, controlPlane, SILENT).map(Hold::reason))
        .contains("RoleMismatch");
    assertThat(Roles.mismatch(WORKER, Optional.empty(), runsEtcd).map(Hold::reason))
        .contains("RoleMismatch");
    assertThat(Roles.mismatch(WORKER, worker, ANSWERS)).isEmpty();
    assertThat(Roles.mismatch(CONTROLPLANE, controlPlane, runsEtcd)).isEmpty();
  }

  private static Findings beside(Snapshot<MachineSpec, MachineStatus> other, String... ips) {
    var machine = Fixtures.running("a", WORKER, ips);
    Findings findings = new Findings(machine);
    findings.sawMachines(List.of(machine, other));
    return findings;
  }

  private static NodeView node(String name) {
    return new NodeView(name, Set.of("10.0.0.1"), true, "", NodeView.Software.UNKNOWN);
  }
}
