package dev.slipway.gateway.read;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.request.ResourceNames;
import dev.slipway.model.Desired;
import dev.slipway.model.LabelSelector;
import dev.slipway.model.ResourceKey;
import org.jspecify.annotations.Nullable;

/** The resources that a list or a watch is about. */
public record ReadScope(
    String kind, String namespace, @Nullable String name, LabelSelector selector) {

  public static ReadScope of(
      String plural, String namespace, @Nullable String name, @Nullable String labelSelector) {
    if (name != null) {
      ResourceNames.key(plural, namespace, name);
    }
    try {
      return new ReadScope(
          ResourceNames.kind(plural).name(),
          ResourceNames.namespace(namespace),
          name,
          LabelSelector.parse(requireNonNullElse(labelSelector, "")));
    } catch (IllegalArgumentException e) {
      throw Refusal.badRequest("labelSelector: " + e.getMessage());
    }
  }

  public boolean covers(ResourceKey key) {
    return key.kind().equals(kind)
        && key.namespace().equals(namespace)
        && (name == null || key.name().equals(name));
  }

  boolean selects(Desired desired) {
    return selector.matches(desired.metadata().labels());
  }
}
