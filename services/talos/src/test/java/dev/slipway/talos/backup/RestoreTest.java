package dev.slipway.talos.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.talos.backup.Subject.Etcd;
import dev.slipway.talos.backup.Subject.Node;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RestoreTest {
  private static final Restore.Request ASKED = Restore.Request.of("1", "snapshot");

  @Test
  void endsAsSoonAsAnyEtcdIsHealthyEvenAfterApproval() {
    Restore.Request approved = approve(ASKED, Etcd.BROKEN, Etcd.BROKEN);
    assertThat(decide(approved, Etcd.BROKEN, Etcd.HEALTHY)).isEqualTo(new Restore.End());
  }

  @Test
  void needsNoApprovalWhenNoControlPlaneHasData() {
    assertThat(decide(ASKED, Etcd.EMPTY, Etcd.EMPTY))
        .isEqualTo(new Restore.Found(node(0, Etcd.EMPTY)));
  }

  @Test
  void erasesEachApprovedNodeOnceAndFoundsOnlyWhenAllAreBack() {
    Restore.Request approved = approve(ASKED, Etcd.BROKEN, Etcd.EMPTY, Etcd.SILENT);
    assertThat(decide(approved, Etcd.BROKEN, Etcd.EMPTY, Etcd.SILENT))
        .isEqualTo(new Restore.Erase(node(0, Etcd.BROKEN)));
    Restore.Request erased = approved.afterErasing("cp-0");
    assertThat(decide(erased, Etcd.BROKEN, Etcd.EMPTY, Etcd.SILENT))
        .isInstanceOf(Restore.Wait.class);
    assertThat(decide(erased, Etcd.SILENT, Etcd.EMPTY, Etcd.SILENT))
        .isInstanceOf(Restore.Wait.class);
    assertThat(decide(erased, Etcd.EMPTY, Etcd.EMPTY, Etcd.SILENT))
        .isInstanceOf(Restore.Found.class);
  }

  @Test
  void aSilentNodeThatReturnsWithDataNeedsANewApproval() {
    assertThat(decide(approve(ASKED, Etcd.EMPTY, Etcd.SILENT), Etcd.EMPTY, Etcd.BROKEN))
        .isInstanceOf(Restore.Hold.class);
  }

  @Test
  void asksNoSecondNodeToFound() {
    assertThat(decide(ASKED.foundedBy("cp-0").answered(), Etcd.EMPTY))
        .isInstanceOf(Restore.Wait.class);
    assertThat(decide(ASKED.foundedBy("cp-1"), Etcd.EMPTY, Etcd.SILENT))
        .isInstanceOf(Restore.Wait.class);
    assertThat(decide(ASKED.foundedBy("cp-1"), Etcd.EMPTY, Etcd.EMPTY))
        .isEqualTo(new Restore.Found(node(1, Etcd.EMPTY)));
  }

  @Test
  void waitsWhileNoControlPlaneAnswers() {
    assertThat(decide(ASKED, Etcd.SILENT)).isInstanceOf(Restore.Wait.class);
    assertThat(decide(ASKED)).isInstanceOf(Restore.Wait.class);
  }

  private static Restore.Request approve(Restore.Request request, Etcd... states) {
    return ((Restore.Hold) decide(request, states)).approved();
  }

  private static Restore.Step decide(Restore.Request request, Etcd... states) {
    return Restore.decide(
        request, IntStream.range(0, states.length).mapToObj(i -> node(i, states[i])).toList());
  }

  private static Node node(int index, Etcd state) {
    return new Node("cp-" + index, "", state);
  }
}
