package dev.slipway.addons.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ClusterAccessReason;
import dev.slipway.model.apply.Outcome;
import dev.slipway.servers.FreePorts;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemovalTest extends AddonSetTestBase {
  private static final String OTHER_CHART =
      ", chart: openebs, repository: '" + SharedCluster.EXAMPLES.toUri() + "'";

  @Test
  void uninstallsInReverseOrderAndAStorageEngineOnlyAfterApproval() {
    addons
        .want(
            "name: app, dependsOn: [disks]",
            "name: base",
            "name: disks, dependsOn: [base], values: {storageClass: true}")
        .until("Ready");

    addons.delete().until(() -> addons.result().contains("app deleted"));
    assertThat(addons.result())
        .containsExactly("app deleted", "disks filtered", "base dependency-failed");
    assertThat(addons.report.held().items())
        .containsExactly("uninstall " + addons.namespace + "/disks, which holds a storage engine");

    addons.approve();
    addons.reconcile();
    addons.withdrawApproval();
    addons.until("Deleted");

    assertThat(addons.result()).containsExactly("disks deleted", "base deleted");
    assertThat(addons.calls()).endsWith("uninstall app", "uninstall disks", "uninstall base");
    assertThat(addons.configMaps()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"meta.helm.sh/release-name, heir", "helm.sh/resource-policy, keep"})
  void holdsAnUninstallThatWouldDeleteAnObjectWhichSaysOtherwise(String annotation, String value) {
    addons.want("name: app").until("Ready");
    annotate("app", annotation, value);

    assertThat(addons.previewDeletion())
        .singleElement()
        .asString()
        .startsWith("app held: it holds ConfigMap app (now another owner's");
    assertThat(addons.preview("", "name: app" + OTHER_CHART))
        .singleElement()
        .asString()
        .startsWith("app held: it holds ConfigMap app (");
    assertThat(addons.delete().result()).containsExactly("app filtered");
    assertThat(addons.configMaps()).containsExactly("app");

    addons.approve();
    assertThat(addons.reconcile().until("Deleted").result()).containsExactly("app deleted");
  }

  @Test
  void holdsAChangeOfChartForWhatOnlyTheRevisionBeforeAKilledUpgradeHolds() {
    addons.want("name: app, values: {extras: [old]}").until("Ready");
    addons.want("name: app, values: {hook: pre-upgrade}").killHelmAtHook("app");
    addons.restart();
    annotate("app-old", "meta.helm.sh/release-name", "heir");

    assertThat(addons.preview("", "name: app" + OTHER_CHART))
        .singleElement()
        .asString()
        .startsWith("app held: it holds ConfigMap app-old (");
  }

  @Test
  void previewsWhatASpecOrADeletionWouldDoAndDoesNothing() {
    addons
        .want(
            "name: base",
            "name: disks, dependsOn: [base], values: {storageClass: true}",
            "name: app")
        .until("Ready");

    assertThat(
            addons.preview("", "name: base", "name: app, values: {greeting: s3cret}", "name: new"))
        .containsExactly(
            "disks held: it holds a storage engine, so it is uninstalled only after approval",
            "app update: upgrade with other values for greeting",
            "app update",
            "new create: install probe in its newest version");
    assertThat(addons.preview("", "name: base, version: 2.0.0").get(2))
        .startsWith("base fail: upgrade from probe 1.0.0 to probe 2.0.0")
        .endsWith("has version 1.0.0, not 2.0.0");
    assertThat(addons.previewDeletion())
        .containsExactly(
            "app delete: uninstall",
            "disks held: it holds a storage engine, so it is uninstalled only after approval",
            "base held: what depends on it waits for approval");
    assertThat(
            addons.preview(
                "", "name: base", "name: disks, values: {storageClass: true}", "name: app"))
        .isEmpty();
    assertThat(addons.calls()).hasSize(3);
  }

  @Test
  void holdsAChangeOfChartOnlyIfItWouldDeleteWhatOthersStandOn() {
    addons.want("name: app", "name: disks, values: {storageClass: true}").until("Ready");

    assertThat(addons.preview("", "name: app" + OTHER_CHART, "name: disks" + OTHER_CHART))
        .containsExactly(
            "app upgrade: upgrade from probe 1.0.0 to openebs the newest",
            "openebs-hostpath create",
            "openebs-localpv-provisioner create",
            "app delete",
            "disks held: it holds a storage engine of the chart probe, which an upgrade to openebs would delete");
    addons.want("name: app", "name: disks" + OTHER_CHART);

    assertThat(addons.status("disks").reason()).isEqualTo("ChartChanged");
    assertThat(addons.result()).containsExactly("app unchanged", "disks filtered");
    assertThat(addons.calls()).hasSize(2);
  }

  @Test
  void deletionWaitsForAClusterThatIsAwayAndAdvisesOrphaning() {
    addons.want("name: a").until("Ready");
    String dead =
        SharedCluster.server
            .kubeconfig()
            .replaceAll("127\\.0\\.0\\.1:\\d+", "127.0.0.1:" + FreePorts.next());
    try (KubernetesClient nobody = SharedCluster.connect(dead)) {
      addons.access = AddonSetFixture.granted(nobody);
      addons.delete();
    }
    assertThat(addons.report.readiness().reason()).isEqualTo("ClusterUnreachable");
    assertThat(addons.report.readiness().advice())
        .endsWith("slipway delete addonset base -n " + addons.namespace + " --orphan");
    assertThat(addons.result()).containsExactly("a no-binding");

    // An ExternalCluster that is applied again has a new uid.
    addons.access = AddonSetFixture.granted(SharedCluster.client, "another-uid");
    assertThat(addons.reconcile().until("Deleted").result()).containsExactly("a deleted");
    assertThat(addons.configMaps()).isEmpty();
  }

  @Test
  void keepsAnOperatorUntilTheObjectsOfWhatDependsOnItAreFinalized() {
    addons.want("name: operator", "name: app, timeout: 1s, dependsOn: [operator]").until("Ready");
    var held = SharedCluster.client.configMaps().inNamespace(addons.namespace).withName("app");
    held.patch(PatchContext.of(PatchType.JSON_MERGE), finalizers("\"example.com/hold\""));

    addons.delete().until("TimedOut");
    assertThat(addons.status("app").message())
        .isEqualTo("ConfigMap " + addons.namespace + "/app is still being deleted");
    assertThat(addons.result()).containsExactly("operator dependency-failed", "app failed");
    assertThat(addons.history("operator")).containsExactly("deployed");

    held.patch(PatchContext.of(PatchType.JSON_MERGE), finalizers(""));
    assertThat(addons.until("Deleted").result()).containsExactly("app deleted", "operator deleted");
  }

  private static String finalizers(String list) {
    return "{\"metadata\": {\"finalizers\": [" + list + "]}}";
  }

  @Test
  void aSetThatInstalledNothingIsDeletedWithoutItsCluster() {
    addons.access =
        new ClusterAccess.Denied(
            Outcome.Reason.NO_BINDING,
            ClusterAccessReason.CLUSTER_NOT_FOUND.because("There is none"));

    assertThat(addons.want("name: a").delete().report.phase()).isEqualTo("Deleted");
  }

  private void annotate(String configMap, String annotation, String value) {
    SharedCluster.client
        .configMaps()
        .inNamespace(addons.namespace)
        .withName(configMap)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\": {\"annotations\": {\"%s\": \"%s\"}}}".formatted(annotation, value));
  }
}
