package dev.slipway.kube.data;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.yaml.Documents;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteLossTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        // The live policy | the next one | the next spec | what is ignored | the Pods that lose
        // claims
        "Delete | Delete | replicas: 1 | none | 2",
        "Retain | Delete | replicas: 0 | none | 3",
        "Delete | Delete | replicas: 3, ordinals: {start: 1} | none | 1",
        "Delete | Retain | replicas: 1 | none | 0",
        "Delete | Delete | replicas: 4 | none | 0",
        "Delete | Delete | serviceName: db | none | 0",
        "Delete | Delete | replicas: 1 | /spec/replicas | 0"
      })
  void aStatefulSetLosesTheClaimsOfThePodsThatItNoLongerHas(
      String policy, String nextPolicy, String spec, String ignored, int pods) {
    assertThat(
            WriteLoss.of(
                    set(policy, "replicas: 3"), set(nextPolicy, spec), List.of(), List.of(ignored))
                .map(WriteLoss::action)
                .orElse(""))
        .isEqualTo(pods == 0 ? "" : "delete the claims of " + pods + " of the 3 Pods");
  }

  private static JsonNode set(String policy, String spec) {
    return Documents.read(
            """
            {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {%s,
             persistentVolumeClaimRetentionPolicy: {whenScaled: %s}, volumeClaimTemplates: [{metadata: {name: data}}]}}"""
                .formatted(spec, policy))
        .get(0)
        .content();
  }
}
