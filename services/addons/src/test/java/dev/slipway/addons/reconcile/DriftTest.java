package dev.slipway.addons.reconcile;

import static dev.slipway.addons.reconcile.SharedCluster.client;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.model.Json;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DriftTest extends AddonSetTestBase {
  @Test
  void healsAnEditAndADeletionWithNoRunOfHelmAndLeavesWhatOthersAdded() {
    addons.want("name: a, values: {quirks: true}").until("Ready");
    assertThat(addons.sync().result()).containsExactly("a unchanged");

    edit("greeting", "edited");
    edit("added", "theirs");
    addons.until(() -> addons.result().contains("a updated"));
    assertThat(addons.data("a"))
        .containsEntry("greeting", "hello")
        .containsEntry("added", "theirs");

    var template = client.v1().podTemplates().inNamespace(addons.namespace).withName("a");
    Object made = template.get().getTemplate();
    template.delete();
    addons.until(() -> template.get() != null);
    assertThat(template.get().getTemplate()).isEqualTo(made);
    assertThat(addons.calls()).containsExactly("install a");

    addons.want("name: a, values: {quirks: true, greeting: new}").until("Ready");
    assertThat(addons.data("a")).containsEntry("greeting", "new");
  }

  @Test
  void healsAScaleByHandAndLeavesAnAutoscalers() {
    addons.want("name: a, values: {workload: Deployment}").runningUntil("Ready");
    var deployment = client.apps().deployments().inNamespace(addons.namespace).withName("a");

    scale("kubectl");
    addons.until(() -> deployment.get().getSpec().getReplicas() == 1);

    var autoscaler =
        client
            .resource(
                """
                apiVersion: autoscaling/v2
                kind: HorizontalPodAutoscaler
                metadata: {name: a}
                spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}
                """)
            .inNamespace(addons.namespace);
    autoscaler.create();
    addons.until(() -> addons.stored().contains("/spec/replicas"));
    scale("kube-controller-manager");
    addons.sync();
    assertThat(deployment.get().getSpec().getReplicas()).isEqualTo(3);

    autoscaler.delete();
    addons.until(() -> deployment.get().getSpec().getReplicas() == 1);

    scale("cluster-proportional-autoscaler");
    addons.sync();
    assertThat(deployment.get().getSpec().getReplicas()).isEqualTo(3);
  }

  @Test
  void givesUpAFightOverAnObjectAndSaysSo() {
    addons.want("name: a").until("Ready");

    addons.until(
        () -> {
          edit("greeting", "theirs");
          return addons.status("a").reason().equals("DriftContested");
        });

    assertThat(addons.reconcile().data("a")).containsEntry("greeting", "theirs");
    assertThat(addons.sync().data("a")).containsEntry("greeting", "hello");
  }

  @Test
  void isNotReadyWhileAnObjectIsGoneWithItsKindAndHealsItWhenTheKindIsBack() {
    String definition =
        """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: gadgets.example.org}
        spec:
          group: example.org
          scope: Namespaced
          names: {kind: Gadget, plural: gadgets}
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
        """;
    client.resource(definition).create();
    await().until(() -> client.getApiResources("example.org/v1") != null);
    addons.want("name: a, values: {gadget: true}").until("Ready");

    client.resource(definition).delete();
    await().until(() -> client.resource(definition).get() == null);
    await().until(() -> client.getApiResources("example.org/v1") == null);
    addons.restart();
    assertThat(addons.reconcile().message())
        .isEqualTo(addons.namespace + "/a: waiting for Gadget a (the cluster has no such kind)");

    client.resource(definition).create();
    assertThat(addons.until("Ready").result()).containsExactly("a updated");
    assertThat(
            client
                .genericKubernetesResources("example.org/v1", "Gadget")
                .inNamespace(addons.namespace)
                .withName("a")
                .get())
        .isNotNull();
  }

  private void edit(String key, String value) {
    client
        .configMaps()
        .inNamespace(addons.namespace)
        .withName("a")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE), Json.text(Map.of("data", Map.of(key, value))));
  }

  private void scale(String manager) {
    String path =
        "/apis/apps/v1/namespaces/"
            + addons.namespace
            + "/deployments/a/scale?fieldManager="
            + manager;
    Map<String, Object> scale =
        Map.of(
            "apiVersion",
            "autoscaling/v1",
            "kind",
            "Scale",
            "metadata",
            Map.of("name", "a", "namespace", addons.namespace),
            "spec",
            Map.of("replicas", 3));
    client.raw(path, "PUT", Json.text(scale));
  }
}
