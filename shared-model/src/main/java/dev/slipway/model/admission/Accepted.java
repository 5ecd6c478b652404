package dev.slipway.model.admission;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.slipway.model.Desired;
import dev.slipway.model.Metadata;
import dev.slipway.model.ResourceKey;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a request did, in the order of its documents. It is the body of a REST answer and the data
 * of {@code spec.accepted.v1}.
 */
public record Accepted(
    @JsonInclude(JsonInclude.Include.ALWAYS) List<Item> items,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean dryRun) {

  /**
   * What happened to one resource. A Secret has no uid or generation here.
   *
   * @param actionId for an action, the id that the owner will acknowledge
   */
  public record Item(
      String kind,
      String namespace,
      String name,
      @Nullable String uid,
      @Nullable Long generation,
      Effect action,
      @Nullable String actionId) {

    public static Item of(Desired stored, Effect action) {
      return of(stored, action, null);
    }

    public static Item of(Desired stored, Effect action, @Nullable String actionId) {
      Metadata metadata = stored.metadata();
      return new Item(
          stored.kind(),
          metadata.namespace(),
          metadata.name(),
          metadata.uid(),
          metadata.generation(),
          action,
          actionId);
    }

    public ResourceKey key() {
      return new ResourceKey(kind, namespace, name);
    }
  }

  /** The effect on the stored resource. None of them says that its owner has acted yet. */
  public enum Effect {
    CREATED,
    UPDATED,
    UNCHANGED,
    DELETING,
    ORPHANED,
    REQUESTED;

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
