package dev.slipway.model.preview;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a request would change, in the store and in the world. */
public record Diff(@JsonInclude(JsonInclude.Include.ALWAYS) List<Item> items) {

  /**
   * One resource.
   *
   * @param action what would happen to it in the store
   * @param fields how its stored self would differ
   * @param changes what its owner would then do
   * @param fault why its owner could not tell
   */
  public record Item(
      String kind,
      String namespace,
      String name,
      Accepted.Effect action,
      List<FieldChange> fields,
      List<Preview.Change> changes,
      @Nullable String fault) {

    public ResourceKey key() {
      return new ResourceKey(kind, namespace, name);
    }

    public boolean differs() {
      return action != Accepted.Effect.UNCHANGED || !changes.isEmpty() || fault != null;
    }
  }
}
