package dev.slipway.gateway.intake;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.yaml.Document;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record of a spec topic, in whichever form it came.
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
    return documents.stream()
        .map(Document::content)
        .map(
            content -> {
              JsonNode names =
                  type.equals(EventTypes.SPEC_APPLY) ? content.path("metadata") : content;
              String kind = content.path("kind").asText();
              return new ResourceKey(
                  Kinds.typed(kind).map(Kind::name).orElse(kind),
                  names.path("namespace").asText("default"),
                  names.path("name").asText());
            })
        .distinct()
        .toList();
  }

  /** The owners that its documents name, as far as that can be told before validation. */
  List<ResourceKey> owners() {
    return documents.stream()
        .map(document -> document.content().path("metadata"))
        .flatMap(
            metadata ->
                metadata
                    .path("ownerReferences")
                    .valueStream()
                    .map(
                        owner ->
                            new ResourceKey(
                                owner.path("kind").asText(),
                                metadata.path("namespace").asText("default"),
                                owner.path("name").asText())))
        .toList();
  }
}
