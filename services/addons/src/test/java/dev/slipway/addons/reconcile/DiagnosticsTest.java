package dev.slipway.addons.reconcile;

import static dev.slipway.addons.reconcile.SharedCluster.client;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DiagnosticsTest extends AddonSetTestBase {
  @Test
  void keepsTheLikelyCauseAndABoundedPictureWithoutSecretsInTheStatusAndTheResult() {
    addons.createNamespace();
    addons.putSecret("values", Map.of("yaml", "greeting: sw0rdfish"));
    addons.putSecret("other", Map.of("key", "hunter2-of-the-cluster"));
    client
        .resource("apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: default}")
        .inNamespace(addons.namespace)
        .create();
    client
        .resource(
            "apiVersion: v1\nkind: Pod\nmetadata: {name: a-1}\nspec: {containers: [{name: main, image: none}]}")
        .inNamespace(addons.namespace)
        .create();
    addons.setStatus(
        "v1",
        "Pod",
        "a-1",
        "{containerStatuses: [{name: main, image: none, imageID: '', ready: false, restartCount: 3, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 7}}}]}");
    for (int i = 0; i < 20; i++) {
      client
          .resource(
              """
          apiVersion: v1
          kind: Event
          metadata: {name: e%d}
          type: Warning
          reason: Unhealthy
          involvedObject: {kind: Pod, name: a-1, namespace: %s}
          message: "%d: sw0rdfish hunter2-of-the-cluster password=unheard-of https://me:in-a-url@example.com %s"
          """
                  .formatted(i, addons.namespace, i, "long ".repeat(100)))
          .inNamespace(addons.namespace)
          .create();
    }

    addons
        .want(
            "name: a, timeout: 1s, valuesFrom: [{name: values, key: yaml}], values: {workload: Deployment}")
        .until("TimedOut");

    List<String> lines = addons.details().diagnostics().get(0).lines();
    assertThat(lines.get(0))
        .isEqualTo(
            "Likely cause: container main of Pod "
                + addons.namespace
                + "/a-1 keeps crashing, with exit code 7");
    assertThat(addons.report.readiness().advice()).startsWith(lines.get(0));
    assertThat(lines)
        .containsSubsequence(
            "Nodes: none",
            "Pods:",
            "Events:",
            "  and 8 more",
            "Workloads:",
            "Log of " + addons.namespace + "/a-1, container main:")
        .allMatch(line -> line.length() < 310);
    assertThat(String.join("\n", lines))
        .contains("*** *** password=***")
        .doesNotContain("sw0rdfish", "hunter2", "unheard-of", "in-a-url");
    assertThat(addons.results.get(0).failed().get(0).diagnostics()).isEqualTo(lines);
    assertThat(addons.details()).isEqualTo(addons.reconcile().details());

    assertThat(addons.runningUntil("Ready").details().diagnostics()).isEmpty();
  }

  @Test
  void masksTheValuesOfEveryRevisionAfterARotationAndDuringAnUninstall() {
    addons.createNamespace();
    addons.putSecret("values", Map.of("yaml", "greeting: f1rst-secret"));
    client
        .resource(
            """
            apiVersion: v1
            kind: Event
            metadata: {name: e}
            type: Warning
            reason: Unhealthy
            involvedObject: {kind: Pod, name: a-1, namespace: %s}
            message: tried f1rst-secret, then sec0nd-secret
            """
                .formatted(addons.namespace))
        .inNamespace(addons.namespace)
        .create();
    String release =
        "name: a, timeout: 1s, valuesFrom: [{name: values, key: yaml}], values: {hook: pre-delete}";
    addons.want(release).until("Ready");

    addons.putSecret("values", Map.of("yaml", "greeting: sec0nd-secret"));
    addons.want(release + ", waitFor: [{kind: ConfigMap, name: never}]").until("TimedOut");
    assertThat(addons.details().diagnostics().get(0).lines().toString())
        .contains("tried ***, then ***");

    client.secrets().inNamespace(addons.namespace).withName("values").delete();
    addons.want().until("HelmFailed");
    assertThat(addons.details().diagnostics().get(0).lines().toString())
        .contains("tried ***, then ***");
  }
}
