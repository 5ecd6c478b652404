package dev.slipway.kube.apply;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * An object as it is to be.
 *
 * @param declared makes a new copy each time
 * @param mark adds its owner's labels and annotations
 * @param ignored pointers to the fields that keep their live value
 * @param adopting whether it is applied for the first time, and so may be another tool's work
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

  /** What is sent if there is no live object to fit it to. */
  public ObjectNode manifest() {
    ObjectNode manifest = declared.get();
    mark.accept(manifest);
    return manifest;
  }
}
