package dev.slipway.model.admission;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApplicationRulesTest {
  @Test
  void namesACycleFromOneOfItsMembers() {
    assertThat(faults(needing("a", "b"), needing("b", "c"), needing("c", "b")))
        .containsExactly("Application b: spec.dependsOn: makes a cycle: b -> c -> b");
    assertThat(faults(needing("a", "a")))
        .containsExactly("Application a: spec.dependsOn: makes a cycle: a -> a");
  }

  @Test
  void sharedDependenciesAndNamesakesMakeNoCycle() {
    assertThat(faults(needing("a", "c"), needing("b", "c"), needing("c", "missing"))).isEmpty();
    assertThat(faults(application("a", "dependsOn: [{kind: AddonSet, name: a}]"))).isEmpty();
    assertThat(faults(needing("a", "b"), needing("b, namespace: other", "a"))).isEmpty();
  }

  @Test
  void aCycleThroughAnAddonSetIsRefusedToo() {
    String set =
        "{apiVersion: slipway.dev/v1alpha1, kind: AddonSet, metadata: {name: base}, spec: {clusterRef: edge, dependsOn: [{kind: Application, name: a}]}}";
    assertThat(faults(application("a", "dependsOn: [{kind: AddonSet, name: base}]"), set))
        .containsExactly("Application a: spec.dependsOn: makes a cycle: a -> base -> a");
  }

  @Test
  void shortensALongCycle() {
    String[] ring =
        IntStream.range(0, 1000)
            .mapToObj(i -> needing("a" + i, "a" + (i + 1) % 1000))
            .toArray(String[]::new);

    assertThat(faults(ring)).singleElement().asString().endsWith("a19 -> (980 more) -> a0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {apiVersion: v1, kind: Secret, healthy: ok} | [0].kind: cannot be Secret
          {apiVersion: a/b/v1, kind: A, healthy: ok} | [0].apiVersion: must be like
          {apiVersion: v1, kind: A} | [0].healthy: is required
          {apiVersion: v1, kind: A, healthy: ok, failed: " "} | [0].failed: must have 1 to
          {apiVersion: a/v1, kind: A, healthy: ok}, {apiVersion: a/v2, kind: A, healthy: ok} | [1].kind: an earlier check
          """)
  void refusesABadHealthCheck(String checks, String fault) {
    assertThat(faults(application("a", "healthChecks: [" + checks + "]")))
        .singleElement()
        .asString()
        .contains("spec.healthChecks" + fault);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ignoreDifferences: [{kind: Deployment, jsonPointers: [spec.replicas]}] | [0].jsonPointers[0]: must be a JSON pointer
          ignoreDifferences: [{kind: Deployment, jsonPointers: [/a~b]}] | [0].jsonPointers[0]: must be a JSON pointer
          ignoreDifferences: [{kind: Deployment, jsonPointers: [/metadata/name]}] | must not name the object's identity
          ignoreDifferences: [{kind: Deployment}] | [0].jsonPointers: needs a pointer
          ignoreDifferences: [{kind: deployment, jsonPointers: [/spec]}] | [0].kind: must be a kind
          serviceAccountName: "kube-system:admin" | spec.serviceAccountName
          exclude: [{}] | spec.exclude[0]: needs a group
          exclude: [{kind: secret}] | must be a kind
          exclude: [{group: apps/v1}] | with no version
          exclude: [{name: "w*"}] | no wildcard
          exclude: [{namespace: shop}] | needs a kind
          substitute: {values: {a-b: c}} | must be named with letters
          namespaceLabels: {a: b c} | spec.namespaceLabels
          """)
  void refusesABadField(String field, String fault) {
    assertThat(faults(application("a", field))).singleElement().asString().contains(fault);
  }

  private static String needing(String name, String other) {
    return application(name, "dependsOn: [{kind: Application, name: " + other + "}]");
  }

  private static String application(String name, String field) {
    return """
        apiVersion: slipway.dev/v1alpha1
        kind: Application
        metadata: {name: %s}
        spec:
          clusterRef: edge
          source: {git: {url: "https://git.example.com/a.git"}}
          %s
        """
        .formatted(name, field);
  }

  private static List<String> faults(String... documents) {
    return ValidationTest.validate(String.join("---\n", documents)).violations().stream()
        .map(Violation::describe)
        .toList();
  }
}
