package dev.slipway.gateway.read;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.request.ResourceNames;
import dev.slipway.model.Attention;
import dev.slipway.model.Desired;
import dev.slipway.model.LabelSelector;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import org.jspecify.annotations.Nullable;

/**
 * The resources that a list or a watch is about.
 *
 * @param notReady only those that need {@link Attention}
 */
public record ReadScope(
    String kind,
    Namespaces namespaces,
    @Nullable String name,
    LabelSelector selector,
    boolean notReady) {

  public static ReadScope of(
      String plural,
      String namespace,
      @Nullable String name,
      @Nullable String labelSelector,
      boolean notReady) {
    if (name != null) {
      ResourceNames.key(plural, namespace, name);
    }
    return new ReadScope(
        ResourceNames.kind(plural).name(),
        Namespaces.only(ResourceNames.namespace(namespace)),
        name,
        selectorOf("labelSelector", labelSelector),
        notReady);
  }

  /** Across the namespaces that the caller may read. */
  public static ReadScope across(
      String plural, Caller caller, @Nullable String labelSelector, boolean notReady) {
    return new ReadScope(
        ResourceNames.kind(plural).name(),
        Namespaces.readableBy(caller),
        null,
        selectorOf("labelSelector", labelSelector),
        notReady);
  }

  /** Refuses a malformed selector with 400, under the name of its query parameter. */
  public static LabelSelector selectorOf(String parameter, @Nullable String text) {
    try {
      return LabelSelector.parse(requireNonNullElse(text, ""));
    } catch (IllegalArgumentException e) {
      throw Refusal.badRequest(parameter + ": " + e.getMessage());
    }
  }

  public boolean covers(ResourceKey key) {
    return key.kind().equals(kind)
        && namespaces.contains(key.namespace())
        && (name == null || key.name().equals(name));
  }

  /** The key that sorts before all of the kind, where the first page starts. */
  public ResourceKey start() {
    return new ResourceKey(kind, "", "");
  }

  boolean selects(Desired desired) {
    return selector.matches(desired.metadata().labels());
  }

  boolean selectsStateOf(Resource resource) {
    return !notReady || Attention.of(resource) != Attention.NONE;
  }
}
