package dev.slipway.promotion.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.promotion.notify.WebhookQueue;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class StoredProgressTest {
  @Test
  void keepsTheFieldNamesOfTheFirstRelease() {
    RolloutState state = RolloutState.NEW.withAnalysis(StepAnalysis.begin(Instant.EPOCH));
    RolloutController.Progress progress =
        new RolloutController.Progress(state, WebhookQueue.empty());

    JsonNode stored = Json.tree(progress);

    assertThat(stored.fieldNames()).toIterable().containsExactlyInAnyOrder("course", "mailbox");
    assertThat(stored.at("/course/trial/startedAt").isTextual()).isTrue();
    assertThat(stored.toString()).doesNotContain("analysis", "cursors", "deliveries");
    assertThat(Json.read(stored, RolloutController.Progress.class)).isEqualTo(progress);
  }
}
