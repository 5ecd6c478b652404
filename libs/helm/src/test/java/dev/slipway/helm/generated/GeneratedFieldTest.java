package dev.slipway.helm.generated;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.yaml.Documents;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeneratedFieldTest {

  @ParameterizedTest
  @CsvSource({
    "TIMESTAMP, true",
    "RESTART_AT, true",
    "SECRET_CHECKSUM, true",
    "TIMESTAMP_SIGNING_KEY, false",
    "SECRET_FOR_TIMESTAMPS, false",
    "RESTART_TOKEN, false",
    "PASSWORD, false"
  })
  void aVariableThatIsNamedLikeAKeyLastsEvenIfItIsNamedLikeAStampToo(String name, boolean stamp) {
    assertThat(GeneratedField.between(pod(name, "aaaaaaaa"), List.of(pod(name, "bbbbbbbb"))))
        .extracting(GeneratedField::isStamp)
        .containsExactly(stamp);
  }

  private static ObjectNode pod(String name, String value) {
    String yaml =
        "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, env: [{name: %s, value: %s}]}]}}";
    return (ObjectNode) Documents.read(yaml.formatted(name, value)).get(0).content();
  }
}
