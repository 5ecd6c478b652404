package dev.slipway.kube.apply;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * An object to apply.
 *
 * @param declared returns a new copy of the manifest each time
 * @param mark adds its owner's labels and annotations
 * @param ignored pointers to the fields that keep their live value
 * @param adopting whether this is its first apply, so that another tool may have created it
 * @param seen whether it is known to exist
 */
public record DesiredObject(
    ResourceType type,
    ObjectId id,
    Supplier<ObjectNode> declared,
    Consumer<ObjectNode> mark,
    List<String> ignored,
    boolean adopting,
    boolean seen) {

  /** The marked manifest, before it is adjusted to a live object. */
  public ObjectNode manifest() {
    ObjectNode manifest = declared.get();
    mark.accept(manifest);
    return manifest;
  }
}
