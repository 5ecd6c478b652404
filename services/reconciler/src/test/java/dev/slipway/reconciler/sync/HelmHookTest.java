package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.JOB;
import static dev.slipway.reconciler.sync.TestCluster.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HelmHookTest extends ChartFixture {

  @Test
  void eachHookRunsWhenHelmWouldRunItAndNotForACommitElsewhere() throws Throwable {
    for (String event :
        List.of(
            "pre-install",
            "post-install",
            "pre-upgrade",
            "post-upgrade",
            "pre-rollback",
            "post-rollback")) {
      template(event, configMap(event, "helm.sh/hook: " + event));
    }
    template(
        "a", configMap("a").replace("blue", "'{{ .Values.colour }} {{ .Release.IsUpgrade }}'"));
    push("colour: blue");
    assertThat(made()).containsExactlyInAnyOrder("pre-install", "post-install");
    assertThat(
            writesOf(
                () -> {
                  repository.write("README.md", "Hello");
                  push();
                  restart(shop);
                }))
        .isEmpty();
    assertThat(colourOf("a")).isEqualTo("blue false");

    push("colour: red");
    assertThat(made()).hasSize(4).contains("pre-upgrade", "post-upgrade");
    assertThat(writesOf(() -> restart(shop))).isEmpty();
    assertThat(colourOf("a")).isEqualTo("red true");

    shop.rollBack(null);
    shop.until(() -> made().size() == 6);
    assertThat(made()).contains("pre-rollback", "post-rollback");
  }

  @ParameterizedTest
  @ValueSource(strings = {"pre-install", "pre-install,pre-upgrade"})
  void aHookThatIsKeptIsNeverDeleted(String events) throws Exception {
    template(
        "secret",
        "{apiVersion: v1, kind: Secret, metadata: {name: db, annotations: {helm.sh/hook: '%s', helm.sh/resource-policy: keep}}, stringData: {password: {{ randAlphaNum 16 | quote }} }}"
            .formatted(events));
    template("a", configMap("a").replace("blue", "{{ .Values.colour }} "));
    push("colour: blue");
    List<String> before = List.of(cluster.uid(SECRET, ns, "db"), valueOf("db", "password"));

    push("colour: red");
    assertThat(colourOf("a")).isEqualTo("red");
    shop.delete();
    shop.awaitReason("Deleted");

    assertThat(List.of(cluster.uid(SECRET, ns, "db"), valueOf("db", "password"))).isEqualTo(before);
  }

  @Test
  void jobsOfOneWeightRunOneAtATimeAndNoOtherKindIsWaitedFor() throws Exception {
    template("a", job("a", "helm.sh/hook: pre-install"));
    template("b", job("b", "helm.sh/hook: pre-install"));
    template(
        "web",
        deployment("web")
            .replace("{name: web}", "{name: web, annotations: {helm.sh/hook: pre-install}}"));
    push();
    assertThat(cluster.uid(JOB, ns, "b")).isEmpty();

    cluster.finishJob(ns, "a", true);
    shop.until(() -> !cluster.uid(JOB, ns, "b").isEmpty());
    cluster.finishJob(ns, "b", true);
    shop.awaitReason("Ready");
  }

  @ParameterizedTest
  @CsvSource({
    "helm.sh/hook, pre-delete, post-delete",
    "argocd.argoproj.io/hook, PreDelete, PostDelete"
  })
  void aDeletionIsApprovedThenRunsItsHooksAroundTheDeletes(
      String annotation, String pre, String post) throws Exception {
    template("a", configMap("a", "argocd.argoproj.io/sync-options: Delete=confirm"));
    template("before", job("before", annotation + ": " + pre));
    template("after", job("after", annotation + ": " + post));
    push();
    shop.delete();
    shop.awaitReason("PruneHeld");
    assertThat(cluster.uid(JOB, ns, "before")).isEmpty();

    shop.approve();
    shop.restartOn(newEngine());
    shop.awaitReason("WaitingForHook");
    assertThat(exists("a")).isTrue();
    cluster.finishJob(ns, "before", true);
    shop.until(() -> !cluster.uid(JOB, ns, "after").isEmpty());
    assertThat(exists("a")).isFalse();
    cluster.finishJob(ns, "after", true);

    shop.awaitReason("Deleted");
    assertThat(cluster.uid(JOB, ns, "before") + cluster.uid(JOB, ns, "after")).isEmpty();
    assertThat(shop.changes()).containsOnlyOnce("created before", "created after");
  }

  private List<String> made() {
    return shop.changes().stream()
        .filter(line -> line.matches("(created|updated) p.*"))
        .map(line -> line.split(" ", 2)[1])
        .toList();
  }
}
