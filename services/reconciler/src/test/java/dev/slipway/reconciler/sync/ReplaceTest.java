package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CLAIM;
import static dev.slipway.reconciler.sync.TestCluster.DEPLOYMENT;
import static dev.slipway.reconciler.sync.TestCluster.JOB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.queue.Requeue;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.preview.Preview;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplaceTest extends SyncFixture {
  @Test
  void aChangedJobTemplateOrSelectorFailsWithTheFieldsNameAndBacksOff() {
    TestApplication shop = application("shop", inline(job("task", ""), deployment("web")));
    shop.wake();
    List<String> uids = List.of(cluster.uid(JOB, ns, "task"), cluster.uid(DEPLOYMENT, ns, "web"));

    shop.source =
        inline(
            job("task", "").replace("task:1", "task:2"),
            deployment("web").replace("app: web", "app: site"));
    shop.wake();

    assertThat(shop.last().outcomes().failed()).noneMatch(Outcome.Failed::retryable);
    assertThat(shop.last().json())
        .contains(
            "spec.template cannot be changed",
            "spec.selector cannot be changed",
            "slipway.dev/replace");
    assertThat(shop.report.next()).isInstanceOf(Requeue.Retry.class);
    assertThat(List.of(cluster.uid(JOB, ns, "task"), cluster.uid(DEPLOYMENT, ns, "web")))
        .isEqualTo(uids);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "slipway.dev/replace: 'true'",
        "argocd.argoproj.io/sync-options: 'Force=true,Replace=true'",
        "kustomize.toolkit.fluxcd.io/force: enabled"
      })
  void anObjectThatAsksForItIsMadeAnew(String annotation) {
    TestApplication shop = application("shop", inline(job("task", annotation)));
    shop.wake();
    String uid = cluster.uid(JOB, ns, "task");

    ApplicationSpec.Source next = inline(job("task", annotation).replace("task:1", "task:2"));
    assertThat(shop.preview(next))
        .extracting(Preview.Change::impact)
        .containsExactly(Preview.Impact.REPLACE);
    assertThat(cluster.uid(JOB, ns, "task")).isEqualTo(uid);
    shop.source = next;
    shop.wake();

    assertThat(shop.last().changes()).containsExactly("updated task");
    assertThat(cluster.uid(JOB, ns, "task")).isNotEmpty().isNotEqualTo(uid);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Replace=true", "Force=true,Delete=false"})
  void whatArgoWouldNotDeleteIsNotReplaced(String options) {
    String task = job("task", "argocd.argoproj.io/sync-options: '" + options + "'");
    TestApplication shop = application("shop", inline(task));
    shop.wake();
    String uid = cluster.uid(JOB, ns, "task");

    shop.source = inline(task.replace("task:1", "task:2"));
    shop.wake();

    assertThat(shop.report.readiness().message()).contains("spec.template cannot be changed");
    assertThat(cluster.uid(JOB, ns, "task")).isEqualTo(uid);
  }

  @Test
  void anObjectThatIsInvalidAsWellIsNeverReplaced() {
    String task = job("task", "slipway.dev/replace: 'true'");
    TestApplication shop = application("shop", inline(task));
    shop.wake();
    String uid = cluster.uid(JOB, ns, "task");

    shop.source = inline(task.replace("Never", "Sometimes"));
    shop.wake();

    assertThat(shop.report.readiness().message()).contains("restartPolicy");
    assertThat(cluster.uid(JOB, ns, "task")).isEqualTo(uid);
  }

  @Test
  void aClaimIsNotDeletedOnArgosWord() {
    String claim =
        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: disk, annotations: {argocd.argoproj.io/sync-options: Force=true}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    TestApplication shop = application("shop", inline(claim));
    shop.wake();

    shop.source = inline(claim.replace("ReadWriteOnce", "ReadWriteMany"));
    shop.wake();

    assertThat(shop.report.readiness().message()).contains("spec cannot be changed");
    assertThat(cluster.get(CLAIM, ns, "disk").path("metadata").has("deletionTimestamp")).isFalse();
  }
}
