package dev.slipway.common.controller;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.Spec;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A resource that a controller asks the gateway for, in the namespace of the run.
 *
 * @param adopts the resourceVersion of a user's resource of this name, which becomes the child
 */
public record ChildResource(
    Kind<?, ?> kind,
    String name,
    Map<String, String> labels,
    Spec spec,
    boolean owned,
    @Nullable String adopts) {

  /** One that exists on behalf of the resource of the run, and goes with it. */
  public static <S extends Spec> ChildResource owned(
      Kind<S, ?> kind, String name, Map<String, String> labels, S spec) {
    return new ChildResource(kind, name, labels, spec, true, null);
  }

  /** One that mirrors something in the world. */
  public static <S extends Spec> ChildResource unowned(
      Kind<S, ?> kind, String name, Map<String, String> labels, S spec) {
    return new ChildResource(kind, name, labels, spec, false, null);
  }

  public JsonNode document(String namespace, List<OwnerReference> owners) {
    ObjectNode document =
        Json.object().put("apiVersion", Kind.API_VERSION).put("kind", kind.name());
    ObjectNode metadata =
        document.putObject("metadata").put("name", name).put("namespace", namespace);
    if (adopts != null) {
      metadata.put("resourceVersion", adopts);
    }
    metadata.set("labels", Json.tree(labels));
    metadata.set("ownerReferences", Json.tree(owners));
    return document.set("spec", Json.tree(spec));
  }

  public boolean isStoredAs(Desired stored, List<OwnerReference> owners) {
    return stored.metadata().labels().equals(labels)
        && stored.metadata().ownerReferences().equals(owners)
        && Json.same(stored.spec(), spec);
  }
}
