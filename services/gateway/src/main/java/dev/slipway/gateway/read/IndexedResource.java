package dev.slipway.gateway.read;

import dev.slipway.common.table.ClusterId;
import dev.slipway.model.Attention;
import dev.slipway.model.Desired;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * A resource with what lists ask about it, worked out once for each change.
 *
 * @param version rises with every change of the spec or the status
 */
public record IndexedResource(
    ResourceKey key,
    Desired desired,
    Resource resource,
    Attention attention,
    @Nullable ClusterId cluster,
    long version) {

  static final Comparator<ResourceKey> BY_NAME =
      Comparator.comparing(ResourceKey::namespace).thenComparing(ResourceKey::name);

  static final Comparator<IndexedResource> URGENT_FIRST =
      Comparator.comparing(IndexedResource::attention).thenComparing(IndexedResource::key, BY_NAME);

  boolean isHost() {
    return key.kind().equals(Kinds.HOST.name());
  }

  /** A Host's zone, or {@link ZoneCount#NO_ZONE}. */
  String zone() {
    return resource.status().details().path("zone").asText(ZoneCount.NO_ZONE);
  }

  /** Whether a Host is Ready and nothing holds it. */
  boolean free() {
    return attention == Attention.NONE && !resource.status().details().hasNonNull("consumer");
  }
}
