package dev.slipway.gateway.console.view;

import static java.util.stream.Collectors.groupingBy;

import dev.slipway.model.Kind;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * A resource with what belongs to it.
 *
 * @param omitted for each kind that has too many children, the list that has them all
 */
public record OwnerTreeView(
    ResourceSummary item, List<OwnerTreeView> children, List<PageLink> omitted) {
  private static final int SHOWN_OF_A_KIND = 50;

  /**
   * @param inCluster the resources of the root's cluster; those without an owner go under it
   */
  static OwnerTreeView of(Resource root, List<Resource> inCluster) {
    String defaultOwner = isCluster(root) ? root.metadata().uid() : "";
    return subtree(
        root,
        inCluster.stream()
            .filter(resource -> !resource.key().equals(root.key()))
            .collect(groupingBy(resource -> ownerOf(resource, root, defaultOwner))));
  }

  private static OwnerTreeView subtree(Resource resource, Map<String, List<Resource>> byOwner) {
    Map<String, List<Resource>> byKind =
        byOwner.getOrDefault(resource.metadata().uid(), List.of()).stream()
            .collect(groupingBy(Resource::kind));
    List<OwnerTreeView> children = new ArrayList<>();
    List<PageLink> omitted = new ArrayList<>();
    for (Kind<?, ?> kind : Kinds.ALL) {
      List<Resource> all = byKind.getOrDefault(kind.name(), List.of());
      all.stream()
          .map(child -> subtree(child, byOwner))
          .sorted(Comparator.comparing(OwnerTreeView::item, ResourceSummary.WORST_FIRST))
          .limit(SHOWN_OF_A_KIND)
          .forEach(children::add);
      if (all.size() > SHOWN_OF_A_KIND) {
        ListQuery list = listOf(kind, resource);
        omitted.add(
            new PageLink(
                PageText.count(all.size() - SHOWN_OF_A_KIND) + " more " + list.title(),
                list.href()));
      }
    }
    return new OwnerTreeView(ResourceSummary.of(resource), children, omitted);
  }

  private static ListQuery listOf(Kind<?, ?> kind, Resource owner) {
    String namespace = owner.metadata().namespace();
    return isCluster(owner)
        ? ListQuery.of(kind).with("cluster", namespace + "/" + owner.metadata().name())
        : ListQuery.of(kind).with("namespace", namespace);
  }

  private static boolean isCluster(Resource resource) {
    return resource.kind().equals(Kinds.CLUSTER.name())
        || resource.kind().equals(Kinds.EXTERNAL_CLUSTER.name());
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
