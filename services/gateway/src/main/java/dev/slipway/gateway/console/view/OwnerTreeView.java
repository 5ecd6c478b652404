package dev.slipway.gateway.console.view;

import static java.util.stream.Collectors.groupingBy;

import dev.slipway.model.OwnerReference;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** A resource with what belongs to it. */
public record OwnerTreeView(ResourceSummary item, CappedList<OwnerTreeView> children) {

  /**
   * @param inCluster the resources of the root's cluster; those without an owner go under it
   */
  static OwnerTreeView of(Resource root, List<Resource> inCluster) {
    boolean isCluster =
        root.kind().equals(Kinds.CLUSTER.name())
            || root.kind().equals(Kinds.EXTERNAL_CLUSTER.name());
    String defaultOwner = isCluster ? root.metadata().uid() : "";
    return subtree(
        root,
        inCluster.stream()
            .filter(resource -> !resource.key().equals(root.key()))
            .collect(groupingBy(resource -> ownerOf(resource, root, defaultOwner))));
  }

  private static OwnerTreeView subtree(Resource resource, Map<String, List<Resource>> byOwner) {
    List<OwnerTreeView> children = new ArrayList<>();
    for (Resource child : byOwner.getOrDefault(resource.metadata().uid(), List.of())) {
      children.add(subtree(child, byOwner));
    }
    children.sort(
        Comparator.comparing(
                (OwnerTreeView tree) -> Kinds.names().indexOf(tree.item().key().kind()))
            .thenComparing(OwnerTreeView::item, ResourceSummary.WORST_FIRST));
    return new OwnerTreeView(ResourceSummary.of(resource), CappedList.of(children));
  }

  /** A Fleet is in no cluster, so on any other page its children count as having no owner. */
  private static String ownerOf(Resource resource, Resource root, String defaultOwner) {
    return resource.metadata().ownerReferences().stream()
        .filter(
            owner ->
                !owner.kind().equals(Kinds.FLEET.name())
                    || owner.uid().equals(root.metadata().uid()))
        .map(OwnerReference::uid)
        .findFirst()
        .orElse(defaultOwner);
  }
}
