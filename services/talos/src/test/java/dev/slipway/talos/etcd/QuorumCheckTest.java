package dev.slipway.talos.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.talos.api.EtcdMember;
import java.util.List;
import java.util.Map;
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
    List<QuorumCheck.Voter> voters =
        IntStream.range(0, members.length())
            .mapToObj(
                i ->
                    new QuorumCheck.Voter(
                        i, "m" + i, members.charAt(i) == 'l', members.charAt(i) == 'H'))
            .toList();
    assertThat(
            QuorumCheck.decide(voters, 0) instanceof QuorumCheck.Hold hold ? hold.reason() : "safe")
        .isEqualTo(expected);
  }

  @Test
  void matchesAMemberByAddressThenByName() {
    EtcdMember member = new EtcdMember(1, "cp-1", List.of("https://[fd00:0::1]:2380"), false);
    assertThat(new ControlPlane("a", "other", List.of("fd00::1")).memberAmong(List.of(member)))
        .contains(member);
    assertThat(new ControlPlane("a", "cp-1", List.of("10.0.0.1")).memberAmong(List.of(member)))
        .contains(member);
    assertThat(new ControlPlane("a", "other", List.of("10.0.0.1")).memberAmong(List.of(member)))
        .isEmpty();
  }

  @Test
  void aMemberWithoutANameIsNobodysAndCountsAsDown() {
    ControlPlane machine = new ControlPlane("a", "a", List.of("10.0.0.1"));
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
