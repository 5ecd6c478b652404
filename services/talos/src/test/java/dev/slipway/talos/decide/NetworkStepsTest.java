package dev.slipway.talos.decide;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.host.Address;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.network.HostNetwork;
import dev.slipway.model.kinds.network.NetworkAssignment;
import dev.slipway.model.kinds.network.NetworkRequest;
import dev.slipway.model.kinds.network.NodeNetwork;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.testrun.TestResources;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class NetworkStepsTest {
  private static final NetworkRequest QUESTION =
      new NetworkRequest(HostNetwork.DHCP_ON_BOOT_NIC, null, null, List.of());
  private static final NetworkRequest NOTHING = new NetworkRequest(null, null, null, List.of());
  private static final String OLD = "192.0.2.1";
  private static final String NEW = "192.0.2.2";
  private static final NodeNetwork NETWORK =
      new NodeNetwork(
          List.of(
              new NodeNetwork.NodeLink(
                  "up",
                  List.of(),
                  null,
                  null,
                  null,
                  false,
                  List.of(new NodeNetwork.StaticAddress(NEW, 24, null, "p")))),
          List.of());

  @Test
  void anAnswerToAnEarlierQuestionIsNotUsedAndNoConfigIsVouchedFor() {
    var claim = claim(new NetworkAssignment("earlier", NETWORK, List.of(NEW)));

    assertThat(NetworkSteps.answer(QUESTION, claim)).isEqualTo(new NetworkSteps.Awaited());
    assertThat(
            NetworkSteps.request(
                QUESTION, new NetworkSteps.Awaited(), claim, false, Optional::empty))
        .isEqualTo(QUESTION);
  }

  @Test
  void anOldAddressIsReleasedOnlyOnceTheNodeIsKnownToBeWithoutIt() {
    NetworkAssignment both = new NetworkAssignment(QUESTION.digest(), NETWORK, List.of(OLD, NEW));

    assertThat(request(QUESTION, both, Optional.of(List.of(OLD))).releases()).isEmpty();
    assertThat(request(QUESTION, both, Optional.empty()).releases()).isEmpty();
    assertThat(request(QUESTION, both, Optional.of(List.of(NEW))))
        .isEqualTo(QUESTION.with(NETWORK, List.of(OLD)));
  }

  @Test
  void aNodeThatGoesBackToDhcpKeepsItsRequestUntilItHoldsNothing() {
    Optional<List<String>> none = Optional.of(List.of());

    assertThat(
            request(NOTHING, new NetworkAssignment(NOTHING.digest(), null, List.of(OLD)), none)
                .releases())
        .containsExactly(OLD);
    assertThat(request(NOTHING, new NetworkAssignment(NOTHING.digest(), null, List.of()), none))
        .isNull();
    assertThat(
            NetworkSteps.request(
                NOTHING, NetworkSteps.NO_NETWORK, Optional.empty(), false, Optional::empty))
        .isNull();
  }

  @Test
  void aControlPlaneKeepsTheAddressThatItsEtcdIsTiedTo() {
    String tied = "cluster: {etcd: {advertisedSubnets: [192.0.2.0/24]}}";

    assertThat(NetworkSteps.objectionToMove(at(OLD, tied), at(NEW, tied))).isPresent();
    assertThat(NetworkSteps.objectionToMove(at(OLD, tied), at(OLD, ""))).isEmpty();
    assertThat(NetworkSteps.objectionToMove(at(OLD, ""), at(NEW, ""))).isEmpty();
  }

  @Test
  void theAddressFromInspectionGoesOnceTheNodeRunsWithoutIt() {
    MachineStatus inspected =
        MachineStatus.NONE.withAddresses(List.of(new Address(Address.INTERNAL_IP, "198.51.100.1")));

    assertThat(NetworkSteps.withAddresses(inspected, NETWORK, new NodeConfig("machine: {}")))
        .isEqualTo(inspected);
    assertThat(NetworkSteps.withAddresses(inspected, NETWORK, at(NEW, "")).addresses())
        .containsExactly(new Address(Address.INTERNAL_IP, NEW));
  }

  private static NodeConfig at(String address, String more) {
    return new NodeConfig(
        "machine: {network: {interfaces: [{addresses: [" + address + "/24]}]}}\n" + more);
  }

  private static NetworkRequest request(
      NetworkRequest question, NetworkAssignment given, Optional<List<String>> nodeHas) {
    var claim = claim(given);
    return NetworkSteps.request(
        question, NetworkSteps.answer(question, claim), claim, true, () -> nodeHas);
  }

  private static Optional<Snapshot<HostClaimSpec, HostClaimStatus>> claim(NetworkAssignment given) {
    HostClaimSpec spec =
        new HostClaimSpec("edge", null, null, ModelCluster.CLUSTER.talosImage(), "config")
            .withNetwork(QUESTION.with(NETWORK, List.of()));
    TestResources resources = new TestResources();
    resources.apply(Kinds.HOST_CLAIM, "default", "m", spec);
    resources.report(
        Kinds.HOST_CLAIM,
        "default",
        "m",
        Report.ready("Provisioned", "").withDetails(Map.of("network", given)));
    return resources.find(Kinds.HOST_CLAIM, "default", "m");
  }
}
