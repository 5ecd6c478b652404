package dev.slipway.gateway.console.view;

import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import java.util.List;

/**
 * The console's overview page.
 *
 * @param attention what is not Ready, worst first
 */
public record Overview(
    List<ReadyCount> counts, CappedList<ResourceSummary> attention, List<ResourceTable> tables) {
  /** How many of a kind are Ready. */
  public record ReadyCount(String title, long ready, long total) {}

  private static final int ATTENTION_SHOWN = 25;
  private static final List<Kind<?, ?>> COUNTED =
      List.of(
          Kinds.CLUSTER,
          Kinds.MACHINE_POOL,
          Kinds.MACHINE,
          Kinds.HOST,
          Kinds.ADDON_SET,
          Kinds.APPLICATION);
  private static final List<Kind<?, ?>> LISTED =
      List.of(
          Kinds.CLUSTER,
          Kinds.EXTERNAL_CLUSTER,
          Kinds.MACHINE_POOL,
          Kinds.ADDRESS_POOL,
          Kinds.FLEET,
          Kinds.ADDON_SET,
          Kinds.APPLICATION,
          Kinds.ROLLOUT);

  public static Overview of(List<Resource> resources) {
    return new Overview(
        COUNTED.stream().map(kind -> count(kind, resources)).toList(),
        CappedList.of(
            resources.stream()
                .filter(Overview::needsAttention)
                .map(ResourceSummary::of)
                .sorted(ResourceSummary.WORST_FIRST)
                .toList(),
            ATTENTION_SHOWN),
        LISTED.stream()
            .map(kind -> ResourceTable.of(kind, resources))
            .filter(table -> !table.rows().shown().isEmpty())
            .toList());
  }

  private static ReadyCount count(Kind<?, ?> kind, List<Resource> resources) {
    List<Resource> ofKind =
        resources.stream().filter(resource -> resource.kind().equals(kind.name())).toList();
    return new ReadyCount(
        ResourceTable.titleOf(kind),
        ofKind.stream().filter(Resource::ready).count(),
        ofKind.size());
  }

  /** A finished Rollout needs no attention. The resource that it rolled out shows what is left. */
  private static boolean needsAttention(Resource resource) {
    return !CanaryView.ended(resource) && (!resource.ready() || resource.status().held() != null);
  }
}
