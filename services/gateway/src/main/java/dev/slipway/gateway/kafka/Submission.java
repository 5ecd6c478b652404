package dev.slipway.gateway.kafka;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.Document;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A request from a spec topic, whether it came as a CloudEvent or as bare resources.
 *
 * @param id what the reply's {@code correlationid} will be
 * @param identity equal for an event and its repetitions
 * @param unreadable why an event has no documents, if its data cannot be read
 */
record Submission(
    String source,
    String id,
    String identity,
    String type,
    @Nullable Long sequence,
    @Nullable String traceparent,
    List<Document> documents,
    @Nullable Problem unreadable) {

  /** The resources that it is about, as far as that can be told before validation. */
  List<ResourceKey> subjects() {
    Set<ResourceKey> subjects = new LinkedHashSet<>();
    for (Document document : documents) {
      JsonNode content = document.content();
      JsonNode names = type.equals(EventTypes.SPEC_APPLY) ? content.path("metadata") : content;
      String kind = content.path("kind").asText();
      subjects.add(key(Kinds.typed(kind).map(Kind::name).orElse(kind), names, names));
    }
    return List.copyOf(subjects);
  }

  /** The owners that its documents name, as far as that can be told before validation. */
  List<ResourceKey> owners() {
    List<ResourceKey> owners = new ArrayList<>();
    for (Document document : documents) {
      JsonNode metadata = document.content().path("metadata");
      metadata
          .path("ownerReferences")
          .forEach(owner -> owners.add(key(owner.path("kind").asText(), metadata, owner)));
    }
    return owners;
  }

  private static ResourceKey key(String kind, JsonNode withNamespace, JsonNode withName) {
    return new ResourceKey(
        kind, withNamespace.path("namespace").asText("default"), withName.path("name").asText());
  }
}
