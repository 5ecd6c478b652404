package dev.slipway.compatibility.surface;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.event.Topics;
import dev.slipway.model.schema.AsyncApi;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Plants changes in the real AsyncAPI document. */
class TopicSurfaceTest {
  private final ObjectNode changed = AsyncApi.of(Topics.DEFAULT);

  @Test
  void catchesARenamedTopic() {
    changed.withObject("/channels/status").put("address", "slipway.statuses");
    assertThat(breaks()).containsExactly("slipway.status: is removed");
  }

  @Test
  void catchesARemovedEventType() {
    changed.withObject("/channels/spec/messages").remove("delete");
    assertThat(breaks()).containsExactly("slipway.spec > dev.slipway.spec.delete.v1: is removed");
  }

  @Test
  void catchesARequestThatNeedsMore() {
    data("spec", "delete").withArray("/required").add("uid");
    assertThat(breaks())
        .containsExactly(
            "slipway.spec > dev.slipway.spec.delete.v1 > data > uid: is newly required");
  }

  @Test
  void catchesAnEventThatTellsLess() {
    data("deadLetter", "deadLetter").withObject("/properties/offset").put("type", "string");
    assertThat(breaks())
        .containsExactly(
            "slipway.dead-letter > dev.slipway.dead-letter.v1 > data > offset: was gives=integer, and is now gives=string");
  }

  @Test
  void letsNewTypesAndFieldsThrough() {
    changed.withObject("/channels/spec/messages/move").put("name", "dev.slipway.spec.move.v1");
    data("deadLetter", "deadLetter").withArray("/required").add("reader");
    assertThat(breaks()).isEmpty();
  }

  private ObjectNode data(String channel, String message) {
    return changed.withObject(
        "/channels/%s/messages/%s/payload/properties/data".formatted(channel, message));
  }

  private List<String> breaks() {
    return PlantedChanges.breaks(
        TopicSurface.of(AsyncApi.of(Topics.DEFAULT)), TopicSurface.of(changed));
  }
}
