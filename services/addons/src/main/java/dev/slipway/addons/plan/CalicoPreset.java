package dev.slipway.addons.plan;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.AddonReason;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.addon.AddonSetPreset.Calico;
import dev.slipway.model.kinds.addon.AddonSetValues;
import java.util.List;

/** Calico: its CRDs, its operator, and a wait for the network that the operator sets up. */
final class CalicoPreset {
  static final String SYSTEM = "calico-system";

  private static final String VALUES =
      """
      manageCRDs: false
      apiServer: {enabled: false}
      goldmane: {enabled: false}
      whisker: {enabled: false}
      installation:
        controlPlaneReplicas: 1
        cni: {type: Calico}
        calicoNetwork: {bgp: Disabled}
      """;

  private CalicoPreset() {}

  static List<PlanItem> items(Calico calico, PresetFacts facts) {
    ObjectNode values = AddonSetValues.read(VALUES);
    ArrayNode pools = values.withObject("/installation/calicoNetwork").putArray("ipPools");
    (calico.podSubnets().isEmpty() ? facts.podSubnets() : calico.podSubnets())
        .forEach(subnet -> pools.addObject().put("cidr", subnet).put("encapsulation", "VXLAN"));
    ReleaseDefinition definition =
        new ReleaseDefinition(calico.release(Calico.RELEASE, "tigera-operator"), values, null);
    Obstacle noSubnets =
        definition.plainValues().at("/installation/calicoNetwork/ipPools").isEmpty()
            ? AddonReason.POD_SUBNETS_UNKNOWN.because(
                "the pod subnets of an ExternalCluster are not known")
            : null;

    PlanItem namespace = AddonPlan.namespace(calico.namespace(), true);
    PlanItem crds =
        new PlanItem.Chart(
            ReleaseDefinition.of(calico.bareRelease(Calico.CRD_RELEASE, Calico.CRD_CHART)),
            List.of(namespace.ref()),
            null);
    PlanItem operator = new PlanItem.Chart(definition, List.of(crds.ref()), noSubnets);
    List<ObjectName> network =
        List.of(
            new ObjectName("apps/v1", "DaemonSet", SYSTEM, "calico-node"),
            new ObjectName("apps/v1", "Deployment", SYSTEM, "calico-kube-controllers"));
    return List.of(
        namespace,
        crds,
        operator,
        new PlanItem.Wait(
            "calico-ready", network, true, calico.timeout(), List.of(operator.ref())));
  }
}
