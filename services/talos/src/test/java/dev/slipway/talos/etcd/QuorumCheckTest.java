package dev.slipway.talos.etcd;

import static dev.slipway.model.kinds.cluster.MachineSpec.Role.CONTROLPLANE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Obstacle;
import dev.slipway.talos.Fixtures;
import dev.slipway.talos.api.EtcdMember;
import dev.slipway.talos.api.NodeService;
import dev.slipway.talos.node.TalosNodes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuorumCheckTest {
  /** The first member leaves. H is healthy, d is down, l is a learner. */
  @ParameterizedTest
  @CsvSource({
    "HHH,safe",
    "dHH,safe",
    "HHd,QuorumAtRisk",
    "ddH,QuorumAtRisk",
    "HH,safe",
    "dH,QuorumAtRisk",
    "Hd,QuorumAtRisk",
    "H,LastEtcdMember",
    "Hl,LastEtcdMember",
    "lH,safe",
    "HHHHd,safe",
    "HHHdd,QuorumAtRisk",
    "ddHH,QuorumAtRisk"
  })
  void allowsOnlyARemovalThatHasQuorumBeforeAndAfter(String members, String expected) {
    assertThat(reason(QuorumCheck.objectionToRemoval(voters(members), 0))).isEqualTo(expected);
  }

  @Test
  void withEtcdStoppedOnOneOfThreeThatOneCanBeRemovedAndAHealthyOneIsHeld() {
    assertThat(QuorumCheck.objectionToRemoval(voters("HHd"), 2)).isEmpty();
    assertThat(QuorumCheck.objectionToRemoval(voters("HHd"), 0).orElseThrow().message())
        .contains("m2");
  }

  /** The first member's node is the one at risk. */
  @ParameterizedTest
  @CsvSource({
    "REBOOT,HHH,safe",
    "REBOOT,HHd,QuorumAtRisk",
    "REBOOT,dHH,safe",
    "REBOOT,HH,QuorumAtRisk",
    "REBOOT,HHl,QuorumAtRisk",
    "REBOOT,H,safe",
    "REBOOT,HHHHd,safe",
    "UPGRADE,HHH,safe",
    "UPGRADE,HHHHd,QuorumAtRisk",
    "UPGRADE,dHH,QuorumAtRisk",
    "UPGRADE,HH,QuorumAtRisk",
    "LIVE_CHANGE,HH,safe",
    "LIVE_CHANGE,HHd,QuorumAtRisk"
  })
  void risksAMemberOnlyWithQuorumToSpare(QuorumCheck.Risk risk, String members, String expected) {
    assertThat(reason(QuorumCheck.objectionTo(risk, voters(members), 0, members.length())))
        .isEqualTo(expected);
  }

  @Test
  void theFirstMemberIsNotRebootedWhileOthersAreYetToJoin() {
    assertThat(reason(QuorumCheck.objectionTo(QuorumCheck.Risk.REBOOT, voters("H"), 0, 3)))
        .isEqualTo("QuorumAtRisk");
  }

  @Test
  void aMemberWithNoNameOrNoMachineIsReportedAndIsNoMachinesToRemove() {
    ControlPlaneNode machine = new ControlPlaneNode("a", "a", List.of("10.0.0.1"), true);
    EtcdMember own = new EtcdMember(1, "a", List.of("https://10.0.0.1:2380"), false);
    List<EtcdMember> members =
        List.of(
            own,
            new EtcdMember(2, "", List.of("https://10.0.0.1:2380"), true),
            new EtcdMember(3, "stranger", List.of("https://10.0.0.3:2380"), false));

    assertThat(EtcdInspector.straysIn(new EtcdView(List.of(machine), Map.of(), members)))
        .containsExactly("0000000000000002 (never started)", "0000000000000003 (stranger)");
    assertThat(machine.memberAmong(members)).contains(own);
  }

  @Test
  void aMemberThatLeftOneCallUnansweredIsNotTakenToBeDownAlready() {
    List<ControlPlaneNode> all =
        ControlPlaneNode.among(
            List.of(
                Fixtures.running("a", CONTROLPLANE, "10.0.0.1"),
                Fixtures.running("b", CONTROLPLANE, "10.0.0.2"),
                Fixtures.running("c", CONTROLPLANE, "10.0.0.3")));
    List<EtcdMember> members = List.of(member(1, "a"), member(2, "b"), member(3, "c"));
    EtcdView silent = new EtcdView(all, Map.of(all.get(1), answer("Running", true)), members);
    EtcdView failed =
        new EtcdView(
            all,
            Map.of(all.get(0), answer("Failed", false), all.get(1), answer("Running", true)),
            members);

    assertThat(reason(EtcdInspector.objectionTo(silent, all.get(0), QuorumCheck.Risk.REBOOT)))
        .isEqualTo("EtcdStateUnknown");
    assertThat(reason(EtcdInspector.objectionTo(failed, all.get(0), QuorumCheck.Risk.REBOOT)))
        .isEqualTo("safe");
  }

  @Test
  void aSharedAddressLeadsToNoNodeAndToNoOtherMachinesMember() {
    ControlPlaneNode dead =
        ControlPlaneNode.among(
                List.of(
                    Fixtures.running("a", CONTROLPLANE, "10.0.0.1"),
                    Fixtures.running("b", CONTROLPLANE, "10.0.0.1")))
            .get(0);

    assertThat(dead.addresses()).isEmpty();
    assertThat(dead.memberAmong(List.of(member(1, "b")))).isEmpty();
    assertThat(dead.memberAmong(List.of(member(1, "a")))).contains(member(1, "a"));
  }

  private static EtcdMember member(int number, String name) {
    return new EtcdMember(number, name, List.of("https://10.0.0." + number + ":2380"), false);
  }

  private static TalosNodes.Answered answer(String state, boolean healthy) {
    return new TalosNodes.Answered(
        "", "v1.12.6", "openstack", "boot", true, new NodeService("etcd", state, healthy));
  }

  private static List<QuorumCheck.Voter> voters(String members) {
    return IntStream.range(0, members.length())
        .mapToObj(
            i ->
                new QuorumCheck.Voter(
                    i, "m" + i, members.charAt(i) == 'l', members.charAt(i) == 'H'))
        .toList();
  }

  private static String reason(Optional<Obstacle> objection) {
    return objection.map(Obstacle::reason).orElse("safe");
  }

  @Test
  void matchesAMemberByAddressThenByName() {
    EtcdMember member = new EtcdMember(1, "cp-1", List.of("https://[fd00:0::1]:2380"), false);
    assertThat(
            new ControlPlaneNode("a", "other", List.of("fd00::1"), true)
                .memberAmong(List.of(member)))
        .contains(member);
    assertThat(
            new ControlPlaneNode("a", "cp-1", List.of("10.0.0.1"), true)
                .memberAmong(List.of(member)))
        .contains(member);
    assertThat(
            new ControlPlaneNode("a", "other", List.of("10.0.0.1"), true)
                .memberAmong(List.of(member)))
        .isEmpty();
  }

  @Test
  void aMemberWithoutANameIsNobodysAndCountsAsDown() {
    ControlPlaneNode machine = new ControlPlaneNode("a", "a", List.of("10.0.0.1"), true);
    EtcdView view =
        new EtcdView(
            List.of(machine),
            Map.of(),
            List.of(new EtcdMember(255, "", List.of("https://10.0.0.1:2380"), false)));
    assertThat(view.voters())
        .containsExactly(
            new QuorumCheck.Voter(255, "member 00000000000000ff of no Machine", false, false));
  }
}
