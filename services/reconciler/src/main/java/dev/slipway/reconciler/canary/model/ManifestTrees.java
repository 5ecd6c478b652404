package dev.slipway.reconciler.canary.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import java.util.List;

/** Converts between plan items and JSON trees. */
final class ManifestTrees {
  private ManifestTrees() {}

  /** A copy that may be changed. */
  static ObjectNode read(SyncPlan.Item item) {
    return item.manifest().tree();
  }

  static SyncPlan.Item item(ObjectId id, ObjectNode object, SyncPlan.Item madeFrom) {
    Manifest manifest = ManifestParser.of(madeFrom.manifest().origin(), object);
    String rendering = Manifest.renderingIn(madeFrom.manifest().digest());
    return new SyncPlan.Item(id, manifest.withDigest(manifest.digest() + rendering));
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
