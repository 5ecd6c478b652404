package dev.slipway.talos.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.talos.backup.BackupTarget.Etcd;
import dev.slipway.talos.backup.BackupTarget.Node;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RestorePlannerTest {
  private static final RestorePlanner.Request ASKED = RestorePlanner.Request.of("1", "snapshot");

  @Test
  void endsAsSoonAsAnyEtcdIsHealthyEvenAfterApproval() {
    RestorePlanner.Request approved = approve(ASKED, Etcd.BROKEN, Etcd.BROKEN);
    assertThat(decide(approved, Etcd.BROKEN, Etcd.HEALTHY)).isEqualTo(new RestorePlanner.End());
  }

  @Test
  void needsNoApprovalWhenNoControlPlaneHasData() {
    assertThat(decide(ASKED, Etcd.EMPTY, Etcd.EMPTY))
        .isEqualTo(new RestorePlanner.Bootstrap(node(0, Etcd.EMPTY)));
  }

  @Test
  void erasesEachApprovedNodeOnceAndFoundsOnlyWhenAllAreBack() {
    RestorePlanner.Request approved = approve(ASKED, Etcd.BROKEN, Etcd.EMPTY, Etcd.SILENT);
    assertThat(decide(approved, Etcd.BROKEN, Etcd.EMPTY, Etcd.SILENT))
        .isEqualTo(new RestorePlanner.Erase(node(0, Etcd.BROKEN)));
    RestorePlanner.Request erased = approved.afterErasing("cp-0");
    assertThat(decide(erased, Etcd.BROKEN, Etcd.EMPTY, Etcd.SILENT))
        .isInstanceOf(RestorePlanner.Wait.class);
    assertThat(decide(erased, Etcd.SILENT, Etcd.EMPTY, Etcd.SILENT))
        .isInstanceOf(RestorePlanner.Wait.class);
    assertThat(decide(erased, Etcd.EMPTY, Etcd.EMPTY, Etcd.SILENT))
        .isInstanceOf(RestorePlanner.Bootstrap.class);
  }

  @Test
  void aSilentNodeThatReturnsWithDataNeedsANewApproval() {
    assertThat(decide(approve(ASKED, Etcd.EMPTY, Etcd.SILENT), Etcd.EMPTY, Etcd.BROKEN))
        .isInstanceOf(RestorePlanner.AwaitApproval.class);
  }

  @Test
  void asksNoSecondNodeToFound() {
    assertThat(decide(ASKED.bootstrappedOn("cp-0").withFounded(true), Etcd.EMPTY))
        .isInstanceOf(RestorePlanner.Wait.class);
    assertThat(decide(ASKED.bootstrappedOn("cp-1"), Etcd.EMPTY, Etcd.SILENT))
        .isInstanceOf(RestorePlanner.Wait.class);
    assertThat(decide(ASKED.bootstrappedOn("cp-1"), Etcd.EMPTY, Etcd.EMPTY))
        .isEqualTo(new RestorePlanner.Bootstrap(node(1, Etcd.EMPTY)));
  }

  @Test
  void waitsWhileNoControlPlaneAnswers() {
    assertThat(decide(ASKED, Etcd.SILENT)).isInstanceOf(RestorePlanner.Wait.class);
    assertThat(decide(ASKED)).isInstanceOf(RestorePlanner.Wait.class);
  }

  private static RestorePlanner.Request approve(RestorePlanner.Request request, Etcd... states) {
    return ((RestorePlanner.AwaitApproval) decide(request, states)).approved();
  }

  private static RestorePlanner.Step decide(RestorePlanner.Request request, Etcd... states) {
    return RestorePlanner.decide(
        request, IntStream.range(0, states.length).mapToObj(i -> node(i, states[i])).toList());
  }

  private static Node node(int index, Etcd state) {
    return new Node("cp-" + index, "", state);
  }
}
