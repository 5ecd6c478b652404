package dev.slipway.addons.plan;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.AddonReason;
import dev.slipway.model.Json;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.addon.AddonSetPreset.OpenEbs;
import dev.slipway.model.kinds.addon.AddonSetValues;
import java.util.List;
import java.util.Map;

/** OpenEBS with its host path engine alone, and a StorageClass that retains its volumes. */
final class OpenEbsPreset {
  private static final String VALUES =
      """
      engines:
        local: {lvm: {enabled: false}, zfs: {enabled: false}}
        replicated: {mayastor: {enabled: false}}
      loki: {enabled: false}
      alloy: {enabled: false}
      """;

  private static final String STORAGE_CLASS =
      """
      apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata:
        annotations:
          openebs.io/cas-type: local
          storageclass.kubernetes.io/is-default-class: "false"
      provisioner: openebs.io/local
      reclaimPolicy: Retain
      volumeBindingMode: WaitForFirstConsumer
      allowVolumeExpansion: true
      """;

  // Spelt as Terraform's yamlencode spells it, so that a class which it made is adopted unchanged.
  private static final String CONFIG =
      """
      - "name": "StorageType"
        "value": "hostpath"
      - "name": "BasePath"
        "value": %s
      """;

  private OpenEbsPreset() {}

  static List<PlanItem> items(OpenEbs openebs, PresetFacts facts, List<ApplyRef> network) {
    // The provisioner makes each volume's folder with a privileged Pod in its own namespace.
    PlanItem namespace = AddonPlan.namespace(openebs.namespace(), true);
    ReleaseDefinition definition =
        new ReleaseDefinition(
            openebs.release(OpenEbs.RELEASE, "openebs"), AddonSetValues.read(VALUES), null);
    PlanItem release = new PlanItem.Chart(definition, AddonPlan.after(namespace, network), null);

    ObjectNode storageClass = AddonSetValues.read(STORAGE_CLASS);
    storageClass.withObject("/metadata").put("name", openebs.retainStorageClass());
    storageClass
        .withObject("/metadata/annotations")
        .put("cas.openebs.io/config", CONFIG.formatted(Json.text(openebs.basePath())));
    Obstacle readOnly =
        facts.readOnly(openebs.basePath())
            ? AddonReason.BASE_PATH_READ_ONLY.because(openebs.basePath() + " is read-only on Talos")
            : null;
    return List.of(
        namespace,
        release,
        new PlanItem.Manifest(storageClass, Map.of(), List.of(release.ref()), readOnly));
  }
}
