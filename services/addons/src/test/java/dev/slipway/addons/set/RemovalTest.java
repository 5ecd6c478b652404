package dev.slipway.addons.set;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.model.apply.Outcome;
import dev.slipway.servers.FreePorts;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemovalTest extends RigTest {
  private static final String OTHER_CHART =
      ", chart: openebs, repository: '" + SharedCluster.EXAMPLES.toUri() + "'";

  @Test
  void uninstallsInReverseOrderAndAStorageEngineOnlyAfterApproval() {
    rig.want(
            "name: app, dependsOn: [disks]",
            "name: base",
            "name: disks, dependsOn: [base], values: {storageClass: true}")
        .until("Ready");

    rig.delete().until(() -> rig.result().contains("app deleted"));
    assertThat(rig.result())
        .containsExactly("app deleted", "disks filtered", "base dependency-failed");
    assertThat(rig.report.held().items())
        .containsExactly("uninstall " + rig.namespace + "/disks, which holds a storage engine");

    rig.approvedDigest = rig.report.held().digest();
    rig.pass();
    rig.approvedDigest = "";
    rig.until("Deleted");

    assertThat(rig.result()).containsExactly("disks deleted", "base deleted");
    assertThat(rig.calls()).endsWith("uninstall app", "uninstall disks", "uninstall base");
    assertThat(rig.configMaps()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"meta.helm.sh/release-name, heir", "helm.sh/resource-policy, keep"})
  void holdsAnUninstallThatWouldDeleteAnObjectWhichSaysOtherwise(String annotation, String value) {
    rig.want("name: app").until("Ready");
    annotate("app", annotation, value);

    assertThat(rig.previewDeletion())
        .singleElement()
        .asString()
        .startsWith("app held: it holds ConfigMap app (now another owner's");
    assertThat(rig.preview("", "name: app" + OTHER_CHART))
        .singleElement()
        .asString()
        .startsWith("app held: it holds ConfigMap app (");
    assertThat(rig.delete().result()).containsExactly("app filtered");
    assertThat(rig.configMaps()).containsExactly("app");

    rig.approvedDigest = rig.report.held().digest();
    assertThat(rig.pass().until("Deleted").result()).containsExactly("app deleted");
  }

  @Test
  void holdsAChangeOfChartForWhatOnlyTheRevisionBeforeAKilledUpgradeHolds() {
    rig.want("name: app, values: {extras: [old]}").until("Ready");
    rig.want("name: app, values: {hook: pre-upgrade}").killHelmAtHook("app");
    rig.restart();
    annotate("app-old", "meta.helm.sh/release-name", "heir");

    assertThat(rig.preview("", "name: app" + OTHER_CHART))
        .singleElement()
        .asString()
        .startsWith("app held: it holds ConfigMap app-old (");
  }

  @Test
  void previewsWhatASpecOrADeletionWouldDoAndDoesNothing() {
    rig.want(
            "name: base",
            "name: disks, dependsOn: [base], values: {storageClass: true}",
            "name: app")
        .until("Ready");

    assertThat(rig.preview("", "name: base", "name: app, values: {greeting: s3cret}", "name: new"))
        .containsExactly(
            "disks held: it holds a storage engine, so it is uninstalled only after approval",
            "app update: upgrade with other values for greeting",
            "app update",
            "new create: install probe in its newest version");
    assertThat(rig.preview("", "name: base, version: 2.0.0").get(2))
        .startsWith("base fail: upgrade from probe 1.0.0 to probe 2.0.0")
        .endsWith("has version 1.0.0, not 2.0.0");
    assertThat(rig.previewDeletion())
        .containsExactly(
            "app delete: uninstall",
            "disks held: it holds a storage engine, so it is uninstalled only after approval",
            "base held: what depends on it waits for approval");
    assertThat(
            rig.preview("", "name: base", "name: disks, values: {storageClass: true}", "name: app"))
        .isEmpty();
    assertThat(rig.calls()).hasSize(3);
  }

  @Test
  void holdsAChangeOfChartOnlyIfItWouldDeleteWhatOthersStandOn() {
    rig.want("name: app", "name: disks, values: {storageClass: true}").until("Ready");

    assertThat(rig.preview("", "name: app" + OTHER_CHART, "name: disks" + OTHER_CHART))
        .containsExactly(
            "app upgrade: upgrade from probe 1.0.0 to openebs the newest",
            "openebs-hostpath create",
            "openebs-localpv-provisioner create",
            "app delete",
            "disks held: it holds a storage engine of the chart probe, which an upgrade to openebs would delete");
    rig.want("name: app", "name: disks" + OTHER_CHART);

    assertThat(rig.status("disks").reason()).isEqualTo("ChartChanged");
    assertThat(rig.result()).containsExactly("app unchanged", "disks filtered");
    assertThat(rig.calls()).hasSize(2);
  }

  @Test
  void deletionWaitsForAClusterThatIsAwayAndAdvisesOrphaning() {
    rig.want("name: a").until("Ready");
    String dead =
        SharedCluster.server
            .kubeconfig()
            .replaceAll("127\\.0\\.0\\.1:\\d+", "127.0.0.1:" + FreePorts.next());
    try (KubernetesClient nobody = SharedCluster.connect(dead)) {
      rig.access = Rig.granted(nobody);
      rig.delete();
    }
    assertThat(rig.report.readiness().reason()).isEqualTo("ClusterUnreachable");
    assertThat(rig.report.readiness().advice())
        .endsWith("slipway delete addonset base -n " + rig.namespace + " --orphan");
    assertThat(rig.result()).containsExactly("a no-binding");

    // An ExternalCluster that is applied again has a new uid.
    rig.access = Rig.granted(SharedCluster.client, "another-uid");
    assertThat(rig.pass().until("Deleted").result()).containsExactly("a deleted");
    assertThat(rig.configMaps()).isEmpty();
  }

  @Test
  void keepsAnOperatorUntilTheObjectsOfWhatDependsOnItAreFinalized() {
    rig.want("name: operator", "name: app, timeout: 1s, dependsOn: [operator]").until("Ready");
    var held = SharedCluster.client.configMaps().inNamespace(rig.namespace).withName("app");
    held.patch(PatchContext.of(PatchType.JSON_MERGE), finalizers("\"example.com/hold\""));

    rig.delete().until("TimedOut");
    assertThat(rig.status("app").message())
        .isEqualTo("ConfigMap " + rig.namespace + "/app is still being deleted");
    assertThat(rig.result()).containsExactly("operator dependency-failed", "app failed");
    assertThat(rig.history("operator")).containsExactly("deployed");

    held.patch(PatchContext.of(PatchType.JSON_MERGE), finalizers(""));
    assertThat(rig.until("Deleted").result()).containsExactly("app deleted", "operator deleted");
  }

  private static String finalizers(String list) {
    return "{\"metadata\": {\"finalizers\": [" + list + "]}}";
  }

  @Test
  void aSetThatInstalledNothingIsDeletedWithoutItsCluster() {
    rig.access =
        new ClusterAccess.Denied(
            Outcome.Reason.NO_BINDING, "ClusterNotFound", "There is none", "Apply it.");

    assertThat(rig.want("name: a").delete().report.phase()).isEqualTo("Deleted");
  }

  private void annotate(String configMap, String annotation, String value) {
    SharedCluster.client
        .configMaps()
        .inNamespace(rig.namespace)
        .withName(configMap)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\": {\"annotations\": {\"%s\": \"%s\"}}}".formatted(annotation, value));
  }
}
