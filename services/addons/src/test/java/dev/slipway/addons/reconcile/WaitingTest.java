package dev.slipway.addons.reconcile;

import static dev.slipway.addons.reconcile.SharedCluster.client;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WaitingTest extends AddonSetTestBase {
  @Test
  void startsADependentOnlyWhenTheWorkloadsBeforeItAreHealthy() {
    addons
        .want("name: a, values: {workload: Deployment}", "name: b, dependsOn: [a]")
        .until("WaitingForObjects");
    assertThat(addons.message()).contains("waiting for Deployment " + addons.namespace + "/a (");
    assertThat(addons.calls()).containsExactly("install a");

    addons.setStatus(
        "apps/v1",
        "Deployment",
        "a",
        "{observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}");

    assertThat(addons.until("Ready").result()).containsExactly("a created", "b created");
  }

  @Test
  void aReleaseThatWasReadyIsDegradedWhenItsPodCrashes() {
    String counts = "{observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: %s}";
    addons.want("name: a, values: {workload: StatefulSet}").until("WaitingForObjects");
    addons.setStatus("apps/v1", "StatefulSet", "a", counts.formatted(1));
    addons.until("Ready");
    String uid =
        client
            .apps()
            .statefulSets()
            .inNamespace(addons.namespace)
            .withName("a")
            .get()
            .getMetadata()
            .getUid();
    client
        .resource("apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: default}")
        .inNamespace(addons.namespace)
        .create();
    client
        .resource(
            """
            apiVersion: v1
            kind: Pod
            metadata: {name: a-0, labels: {app: a}, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: a, uid: "%s"}]}
            spec: {containers: [{name: main, image: none}]}
            """
                .formatted(uid))
        .inNamespace(addons.namespace)
        .create();

    addons.setStatus(
        "v1",
        "Pod",
        "a-0",
        "{containerStatuses: [{name: main, image: none, imageID: '', ready: false, restartCount: 3, state: {waiting: {reason: CrashLoopBackOff}}}]}");
    addons.setStatus("apps/v1", "StatefulSet", "a", counts.formatted(0));

    assertThat(addons.until("Degraded").message()).endsWith("/a-0 keeps crashing");
    assertThat(addons.report.phase()).isEqualTo("Degraded");
  }

  @Test
  void takesADaemonSetForReadyOnlyOnceItRunsOnANode() {
    addons.want("name: a, values: {workload: DaemonSet}").until("WaitingForObjects");
    addons.setStatus("apps/v1", "DaemonSet", "a", "{observedGeneration: 1}");
    addons.until(() -> addons.message().endsWith("(the cluster has no Node yet)"));

    client.resource("apiVersion: v1\nkind: Node\nmetadata: {name: one}").create();
    addons.until(() -> addons.message().endsWith("(it runs on no Node yet)"));

    addons.setStatus(
        "apps/v1",
        "DaemonSet",
        "a",
        "{desiredNumberScheduled: 1, currentNumberScheduled: 1, updatedNumberScheduled: 1, numberReady: 1, numberAvailable: 1}");
    addons.until("Ready");
  }

  @Test
  void waitsPastItsTimeoutForAnObjectWhoseKindComesLater() {
    addons.want("name: a, timeout: 1s, waitFor: [{kind: Widget, name: w}]").until("TimedOut");
    assertThat(addons.message())
        .endsWith("not ready within 1s; still waiting for Widget w (the cluster has no such kind)");
    assertThat(addons.result()).containsExactly("a failed");

    client
        .resource(
            """
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata: {name: widgets.example.com}
            spec:
              group: example.com
              scope: Cluster
              names: {kind: Widget, plural: widgets}
              versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
            """)
        .create();
    addons.until(() -> addons.message().endsWith("Widget w (it does not exist)"));
    client.resource("apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}").create();

    assertThat(addons.until("Ready").result()).containsExactly("a created");
  }
}
