package dev.slipway.kube.watch;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.fields.OwnerMark;

/**
 * What one watch follows.
 *
 * @param namespace empty for all
 * @param query the selectors of a list, encoded
 * @param manager whose fields count in each {@link LiveObject}. The objects of Applications are
 *     told apart by their owners; any other change wakes every subscriber.
 */
public record WatchSelector(
    ResourceType type, String namespace, String query, FieldManager manager) {

  /**
   * The objects that any Application has marked. All autoscalers are included, because their
   * targets matter.
   */
  public static WatchSelector ofApplications(ResourceType type, String namespace) {
    return type.equals(ResourceType.AUTOSCALER)
        ? autoscalersIn(namespace)
        : new WatchSelector(type, namespace, labelQuery(OwnerMark.LABEL), FieldManager.APPLICATION);
  }

  public static WatchSelector autoscalersIn(String namespace) {
    return new WatchSelector(ResourceType.AUTOSCALER, namespace, "", FieldManager.APPLICATION);
  }

  public static WatchSelector labelled(ResourceType type, String namespace, String labels) {
    return new WatchSelector(
        type, type.namespaced() ? namespace : "", labelQuery(labels), FieldManager.HELM);
  }

  public static WatchSelector named(ResourceType type, ObjectId id) {
    return new WatchSelector(
        type,
        id.namespace(),
        "fieldSelector=" + ResourceType.encode("metadata.name=" + id.name()),
        FieldManager.ADDON_SET);
  }

  public static String labelQuery(String labels) {
    return "labelSelector=" + ResourceType.encode(labels);
  }

  boolean byOwner() {
    return manager == FieldManager.APPLICATION;
  }

  String path() {
    return type.pathIn(namespace) + "?" + query;
  }
}
