package dev.slipway.addons.reconcile;

import static dev.slipway.addons.reconcile.SharedCluster.client;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.yaml.Documents;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import org.junit.jupiter.api.Test;

class OpenEbsTest extends AddonSetTestBase {
  @Test
  void keepsARetainClassOnAWritablePathAndRemovesItOnlyAfterApproval() {
    addons.wantWith("openebs: {version: 4.4.0, basePath: /data}").runningUntil("BasePathReadOnly");
    assertThat(retainClass()).isNull();

    addons.wantWith("openebs: {version: 4.4.0, basePath: /var/data}").runningUntil("Ready");
    assertThat(retainClass())
        .extracting(
            StorageClass::getProvisioner,
            StorageClass::getReclaimPolicy,
            StorageClass::getVolumeBindingMode,
            StorageClass::getAllowVolumeExpansion)
        .containsExactly("openebs.io/local", "Retain", "WaitForFirstConsumer", true);
    assertThat(retainClass().getMetadata().getAnnotations())
        .containsEntry("openebs.io/cas-type", "local")
        .containsEntry("storageclass.kubernetes.io/is-default-class", "false")
        .hasEntrySatisfying(
            "cas.openebs.io/config",
            config ->
                assertThat(Documents.read(config).get(0).content().findValuesAsText("value"))
                    .containsExactly("hostpath", "/var/data"));
    assertThat(addons.values("openebs")).contains("\"mayastor\":{\"enabled\":false}");
    assertThat(addons.condition("BasePathMounted").holds()).isFalse();

    client.resource(retainClass()).delete();
    addons.until(() -> retainClass() != null);
    assertThat(addons.result())
        .containsExactly(
            "namespace unchanged", "openebs unchanged", "openebs-hostpath-retain created");

    addons.delete();
    assertThat(addons.report.held().items())
        .hasSize(2)
        .contains("delete the StorageClass openebs-hostpath-retain");
    assertThat(retainClass()).isNotNull();
    addons.approve();
    addons.reconcile().until("Deleted");
    assertThat(addons.result())
        .containsExactly("openebs-hostpath-retain deleted", "openebs deleted");
    assertThat(client.storage().v1().storageClasses().withName("openebs-hostpath").get()).isNull();
  }

  private static StorageClass retainClass() {
    return client.storage().v1().storageClasses().withName("openebs-hostpath-retain").get();
  }
}
