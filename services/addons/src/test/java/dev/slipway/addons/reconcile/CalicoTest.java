package dev.slipway.addons.reconcile;

import static dev.slipway.addons.reconcile.SharedCluster.client;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.addon.AddonSetValues;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CalicoTest extends AddonSetTestBase {
  private static final String WORKLOAD =
      """
      apiVersion: apps/v1
      kind: %s
      metadata: {name: %s, namespace: %s}
      spec:
        selector: {matchLabels: {app: a}}
        template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: none}]}}
      """;

  @AfterEach
  void removeWhatIsNotInTheNamespace() {
    client.apps().daemonSets().inAnyNamespace().delete();
    client.apps().deployments().inNamespace("calico-system").delete();
    client
        .apiextensions()
        .v1()
        .customResourceDefinitions()
        .withName("installations.operator.tigera.io")
        .withTimeout(30, TimeUnit.SECONDS)
        .delete();
  }

  @Test
  void holdsOnForADaemonSetThatAppearsLateAndForNodesWhileThereIsNone() {
    addons.setPodSubnets("10.244.0.0/16", "fd00:10:244::/56");
    addons.wantWith(
        "calico: {version: v3.32.0, values: {installation: {controlPlaneReplicas: 2}}}",
        "name: extra");
    addons.until(
        () -> {
          AddonSetFixture.rollOut(addons.namespace);
          return addons.message().startsWith("calico-ready");
        });

    assertThat(addons.message())
        .contains("DaemonSet calico-system/calico-node (it does not exist)");
    assertThat(client.namespaces().withName(addons.namespace).get().getMetadata().getLabels())
        .containsEntry("pod-security.kubernetes.io/enforce", "privileged");
    assertThat(AddonSetValues.read(addons.values("calico")))
        .isEqualTo(
            AddonSetValues.read(
                """
        {manageCRDs: false, apiServer: {enabled: false}, goldmane: {enabled: false}, whisker: {enabled: false},
         installation: {controlPlaneReplicas: 2, cni: {type: Calico}, calicoNetwork: {bgp: Disabled, ipPools: [
           {cidr: 10.244.0.0/16, encapsulation: VXLAN}, {cidr: "fd00:10:244::/56", encapsulation: VXLAN}]}}}
        """));

    client
        .resource("apiVersion: v1\nkind: Namespace\nmetadata: {name: calico-system}")
        .serverSideApply();
    client
        .resource(WORKLOAD.formatted("Deployment", "calico-kube-controllers", "calico-system"))
        .create();
    client.resource(WORKLOAD.formatted("DaemonSet", "calico-node", "calico-system")).create();
    AddonSetFixture.rollOut("calico-system");
    AddonSetFixture.setStatus(
        "calico-system",
        "apps/v1",
        "DaemonSet",
        "calico-node",
        "{observedGeneration: 1, desiredNumberScheduled: 1, currentNumberScheduled: 1, updatedNumberScheduled: 1, numberReady: 1, numberAvailable: 1}");
    addons.until(
        () ->
            addons
                .message()
                .startsWith(
                    "calico-ready: waiting for all Nodes to be Ready (the cluster has no Node yet)"));
    setNode("False");
    addons.until(() -> addons.message().startsWith("calico-ready: waiting for Node one"));
    assertThat(addons.calls()).containsExactly("install calico-crds", "install calico");

    setNode("True");
    assertThat(addons.until("Ready").result())
        .containsExactly(
            "namespace created", "calico-crds created", "calico created", "extra created");

    setNode("False");
    assertThat(addons.reconcile().report.readiness().holds())
        .as("a Node that fails later holds nothing up")
        .isTrue();

    addons.want("name: extra");
    assertThat(addons.report.held().items())
        .containsExactly(
            "uninstall " + addons.namespace + "/calico, which holds a CNI",
            "uninstall " + addons.namespace + "/calico-crds, which holds CRDs");
  }

  @Test
  void saysThatFlannelStillRunsAndThatAnExternalClusterNeedsItsSubnetsGiven() {
    addons.resources.remove(Kinds.CLUSTER.key(addons.namespace, "edge"));
    addons
        .wantWith("calico: {version: v3.32.0}", "name: extra")
        .until(() -> !addons.results.isEmpty());

    assertThat(addons.report.readiness().advice()).isEqualTo("Set spec.calico.podSubnets.");
    assertThat(addons.result())
        .endsWith(
            "calico dependency-failed",
            "calico-ready dependency-failed",
            "extra dependency-failed");
    assertThat(addons.condition("DefaultCniAbsent").holds()).isTrue();

    client.resource(WORKLOAD.formatted("DaemonSet", "kube-flannel", "kube-system")).create();
    addons.until(() -> addons.condition("DefaultCniAbsent").reason().equals("FlannelRuns"));
  }

  private void setNode(String ready) {
    client.resource("apiVersion: v1\nkind: Node\nmetadata: {name: one}").serverSideApply();
    client
        .nodes()
        .withName("one")
        .editStatus(
            node ->
                node.edit()
                    .editStatus()
                    .withConditions()
                    .addNewCondition()
                    .withType("Ready")
                    .withStatus(ready)
                    .endCondition()
                    .endStatus()
                    .build());
  }
}
