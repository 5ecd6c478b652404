package dev.slipway.talos.decide;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.talos.status.MachineReason;
import org.junit.jupiter.api.Test;

class MachineProgressTest {
  @Test
  void aStoredFailureKeepsItsFieldNames() {
    String stored =
        """
        {"change": "id", "hold": {"reason": "ConfigRejected", "message": "a", "advice": "b"}}""";

    MachineProgress.Failure failure = Json.read(stored, MachineProgress.Failure.class);

    assertThat(failure.obstacle())
        .isEqualTo(MachineReason.CONFIG_REJECTED.because("a").withAdvice("b"));
    assertThat(Json.tree(failure)).isEqualTo(Json.read(stored, JsonNode.class));
  }
}
