package dev.slipway.model.admission;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FleetRulesTest {
  private static final String FLEET =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Fleet
      metadata: {name: stores}
      spec:
        clusterSelector: {matchLabels: {role: store}}
        versions: {talosVersion: "${values.talos}", kubernetesVersion: v1.34.3}
        applications:
          - {name: shop, targetNamespace: "${cluster.name}", source: {git: {url: "https://git.example.com/a.git"}}}
        promotion:
          stages: [{name: lab, matchLabels: {ring: lab}}, {name: rest, maxConcurrent: 10%}]
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: ExternalCluster
      metadata: {name: berlin}
      spec:
        kubeconfigSecretRef: {name: berlin, key: value}
        maintenance:
          timezone: Europe/Berlin
          windows: [{start: "0 1 * * 2-4", duration: 4h}]
          freezes: [{from: 2027-12-20, until: 2028-01-03}]
      """;

  @Test
  void whatDependsOnAPlaceholderIsLeftToEachCluster() {
    assertThat(faults(FLEET)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cluster.name    | cluster.nmae                        | unknown placeholder
          targetNamespace | targetNamespaec                     | targetNamespaec
          name: shop      | name: shop, clusterRef: edge        | is set by the Fleet
          v1.34.3         | latest                              | kubernetesVersion
          name: rest      | name: lab                           | is used twice
          name: rest      | name: rest, matchLabels: {ring: b}  | left out in the last stage
          10%             | 0                                   | maxConcurrent
          10%             | 110%                                | maxConcurrent
          Europe/Berlin   | Berlin                              | must be a time zone
          0 1 * * 2-4     | 0 1 30 2 *                          | must be a cron schedule
          4h              | 0s                                  | must be above 0
          2028-01-03      | 2027-12-19                          | must not be before from
          2028-01-03      | 2028-02-30                          | must be a date
          """)
  void aMistakeIsRefusedWithItsCause(String right, String wrong, String cause) {
    assertThat(faults(FLEET.replace(right, wrong))).singleElement().asString().contains(cause);
  }

  private static List<String> faults(String documents) {
    return ValidationTest.validate(documents).violations().stream()
        .map(Violation::describe)
        .toList();
  }
}
