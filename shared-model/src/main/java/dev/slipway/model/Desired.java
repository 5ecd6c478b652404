package dev.slipway.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;

/**
 * A stored resource and what has been asked of it: the data of {@code desired.v1}.
 *
 * @param actions requests that the owner has not acknowledged yet, oldest first
 * @param refusedChildren why the gateway refused a child of this resource, by the child's key
 */
@RecordBuilder
public record Desired(
    String apiVersion,
    String kind,
    Metadata metadata,
    JsonNode spec,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean suspended,
    List<Action> actions,
    Map<String, String> refusedChildren)
    implements DesiredBuilder.With {

  public static Desired of(String kind, Metadata metadata, JsonNode spec) {
    return new Desired(Kind.API_VERSION, kind, metadata, spec, false, List.of(), Map.of());
  }

  public ResourceKey key() {
    return new ResourceKey(kind, metadata.namespace(), metadata.name());
  }

  public Desired with(Metadata newMetadata) {
    return with(newMetadata, spec);
  }

  public Desired with(Metadata newMetadata, JsonNode newSpec) {
    return withMetadata(newMetadata).withSpec(newSpec);
  }

  public Desired withActions(boolean nowSuspended, List<Action> pending) {
    return withSuspended(nowSuspended).withActions(pending);
  }

  /** Whether this is the earlier state less some of its actions, and so asks for nothing new. */
  public boolean onlyDropsActionsOf(Desired earlier) {
    return actions.size() < earlier.actions.size()
        && earlier.actions.containsAll(actions)
        && with(metadata.withResourceVersion(earlier.metadata.resourceVersion()))
            .withActions(suspended, earlier.actions)
            .equals(earlier);
  }
}
