package dev.slipway.addons.plan;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.release.Recipe;
import dev.slipway.model.apply.Outcome;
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

  static List<Item> items(Calico calico, Ground ground) {
    ObjectNode values = AddonSetValues.read(VALUES);
    ArrayNode pools = values.withObject("/installation/calicoNetwork").putArray("ipPools");
    (calico.podSubnets().isEmpty() ? ground.podSubnets() : calico.podSubnets())
        .forEach(subnet -> pools.addObject().put("cidr", subnet).put("encapsulation", "VXLAN"));
    Recipe recipe = new Recipe(calico.release(Calico.RELEASE, "tigera-operator"), values, null);
    StepState.Held noSubnets =
        recipe.plainValues().at("/installation/calicoNetwork/ipPools").isEmpty()
            ? new StepState.Held(
                Outcome.Reason.DEPENDENCY_FAILED,
                "PodSubnetsUnknown",
                "the pod subnets of an ExternalCluster are not known",
                "Set spec.calico.podSubnets.")
            : null;

    Item namespace = Blueprint.namespace(calico.namespace(), true);
    Item crds =
        new Item.Chart(
            Recipe.of(calico.bareRelease(Calico.CRD_RELEASE, Calico.CRD_CHART)),
            List.of(namespace.ref()),
            null);
    Item operator = new Item.Chart(recipe, List.of(crds.ref()), noSubnets);
    List<ObjectName> network =
        List.of(
            new ObjectName("apps/v1", "DaemonSet", SYSTEM, "calico-node"),
            new ObjectName("apps/v1", "Deployment", SYSTEM, "calico-kube-controllers"));
    return List.of(
        namespace,
        crds,
        operator,
        new Item.Wait("calico-ready", network, true, calico.timeout(), List.of(operator.ref())));
  }
}
