package dev.slipway.reconciler.canary.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.reconciler.manifest.Manifest;
import dev.slipway.reconciler.manifest.Manifests;
import dev.slipway.reconciler.plan.Plan;
import java.util.List;

/** Reads declared objects as trees, and makes trees into declared objects. */
final class Declared {
  private Declared() {}

  /** A copy that may be changed. */
  static ObjectNode read(Plan.Item item) {
    return item.manifest().tree();
  }

  static Plan.Item item(ObjectId id, ObjectNode object, Plan.Item madeFrom) {
    Manifest manifest = Manifests.of(madeFrom.manifest().origin(), object);
    return new Plan.Item(
        id,
        manifest.with(
            manifest.digest() + Manifest.renderingIn(madeFrom.manifest().digest()), List.of()));
  }

  /**
   * The objects in a list; none if it is no list. Nothing has checked a declared object's shape.
   */
  static List<ObjectNode> objects(JsonNode list) {
    return list.valueStream().filter(JsonNode::isObject).map(ObjectNode.class::cast).toList();
  }

  /** The object under a key, put there if anything else is. */
  static ObjectNode child(ObjectNode parent, String key) {
    return parent.get(key) instanceof ObjectNode child ? child : parent.putObject(key);
  }
}
