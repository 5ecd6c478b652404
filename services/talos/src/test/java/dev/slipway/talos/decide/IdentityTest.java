package dev.slipway.talos.decide;

import static dev.slipway.model.kinds.cluster.MachineSpec.Role.CONTROLPLANE;
import static dev.slipway.model.kinds.cluster.MachineSpec.Role.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.talos.Fixtures;
import dev.slipway.talos.api.NodeService;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.node.NodeAddresses;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Whether a node is the one that a Machine takes it for. */
class IdentityTest {
  private static final TalosNodes.Answered ANSWERS =
      new TalosNodes.Answered("10.0.0.1", "v1.12.6", "openstack", "boot", true, null);

  @Test
  void aMachineWhoseAddressWentToAnotherTakesNeitherItsTalosNorItsNodeForItsOwn() {
    MachineState dead = beside(Fixtures.running("b", WORKER, "10.0.0.1"), "10.0.0.1");

    assertThat(dead.ips()).isEmpty();
    assertThat(dead.addressConflict().map(Obstacle::reason)).contains("AddressShared");
    assertThat(dead.identity().among(List.of(node("b")))).isEmpty();
    assertThat(dead.identity().among(List.of(node("b"), node("a")))).contains(node("a"));
  }

  @Test
  void aNodeAtAnAddressThatInspectionDidNotSeeIsKnownByItsBootAndThenByItsName() {
    MachineState state =
        MachineState.of(
            Fixtures.stored("a", 0, Fixtures.machine(WORKER, null), "{}"), MachineProgress.NONE);
    NodeView own =
        new NodeView(
            "other",
            Set.of("10.9.9.9"),
            true,
            "",
            new NodeView.Software(null, "boot", false, null));
    assertThat(state.identity().among(List.of(own))).isEmpty();

    state = state.sawTalos(ANSWERS);
    assertThat(state.identity().among(List.of(node("a"), own))).contains(own);

    state = state.sawNode(own);
    NodeView rebooted =
        new NodeView("other", Set.of("10.9.9.9"), false, "", NodeView.Software.UNKNOWN);
    assertThat(state.identity().among(List.of(node("a"), rebooted))).contains(rebooted);
  }

  @Test
  void aBootAtASharedAddressProvesNothing() {
    MachineState dead = beside(Fixtures.running("b", WORKER, "10.0.0.1"), "10.0.0.1");
    dead = dead.sawTalos(ANSWERS);

    assertThat(dead.identity().bootId()).isNull();
  }

  @Test
  void oneAddressOfItsOwnIsEnough() {
    MachineState state =
        beside(Fixtures.running("b", WORKER, "169.254.3.1", "10.0.0.2"), "169.254.3.1", "10.0.0.1");

    assertThat(state.ips()).containsExactly("10.0.0.1");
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

    assertThat(NodeRoleCheck.mismatch(WORKER, controlPlane, null).map(Obstacle::reason))
        .contains("RoleMismatch");
    assertThat(NodeRoleCheck.mismatch(WORKER, Optional.empty(), runsEtcd).map(Obstacle::reason))
        .contains("RoleMismatch");
    assertThat(NodeRoleCheck.mismatch(WORKER, worker, ANSWERS)).isEmpty();
    assertThat(NodeRoleCheck.mismatch(CONTROLPLANE, controlPlane, runsEtcd)).isEmpty();
  }

  private static MachineState beside(Snapshot<MachineSpec, MachineStatus> other, String... ips) {
    var machine = Fixtures.running("a", WORKER, ips);
    MachineState state = MachineState.of(machine, MachineProgress.NONE);
    return state.withOthersAddresses(NodeAddresses.ofOthers("a", List.of(machine, other)));
  }

  private static NodeView node(String name) {
    return new NodeView(name, Set.of("10.0.0.1"), true, "", NodeView.Software.UNKNOWN);
  }
}
