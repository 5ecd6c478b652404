package dev.slipway.compatibility.events;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import java.util.List;
import org.junit.jupiter.api.Test;

class JsonLossesTest {
  @Test
  void namesWhatIsLostOrChanged() {
    assertThat(
            losses(
                "{'a': {'b': 1, 'c': [1, {'d': 2}]}, 'e': []}",
                "{'a': {'c': [1, {'d': 3}]}, 'e': [4]}"))
        .containsExactly("/a/b is lost", "/a/c/1/d was 2, and is 3", "/e was [], and is [4]");
  }

  @Test
  void allowsMoreFieldsAndAnotherSpellingOfANumber() {
    assertThat(losses("{'a': [{'b': 1}]}", "{'a': [{'b': 1.0, 'c': 2}], 'd': 3}")).isEmpty();
  }

  private static List<String> losses(String earlier, String later) {
    return JsonLosses.between(
        Json.read(earlier.replace('\'', '"'), JsonNode.class),
        Json.read(later.replace('\'', '"'), JsonNode.class));
  }
}
