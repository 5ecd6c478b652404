package dev.slipway.gateway.console.view;

import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The resources of one kind as a table, those in trouble first. */
public record ResourceTable(String id, String title, List<String> headings, CappedList<Row> rows) {
  /** A resource and its columns. */
  public record Row(ResourceSummary item, List<String> cells) {}

  private static final Map<Kind<?, ?>, List<ResourceColumn>> COLUMNS =
      Map.of(
          Kinds.CLUSTER,
          List.of(
              ResourceColumn.ratio("Control planes", "readyControlPlanes", "totalControlPlanes"),
              ResourceColumn.ratio("Workers", "readyWorkers", "totalWorkers"),
              ResourceColumn.status("Talos", "/talosVersion"),
              ResourceColumn.status("Kubernetes", "/kubernetesVersion")),
          Kinds.MACHINE,
          List.of(
              ResourceColumn.CLUSTER,
              ResourceColumn.spec("Role", "/role"),
              ResourceColumn.status("Host", "/hostRef/name"),
              ResourceColumn.status("Talos", "/talosVersion"),
              ResourceColumn.status("Kubelet", "/kubeletVersion")),
          Kinds.MACHINE_POOL,
          List.of(
              ResourceColumn.CLUSTER,
              ResourceColumn.spec("Template", "/instanceTemplate"),
              ResourceColumn.ratio("Available", "available", "targetSize"),
              ResourceColumn.ratio("Updated", "updated", "targetSize")),
          Kinds.HOST,
          List.of(
              ResourceColumn.status("Zone", "/zone"),
              ResourceColumn.status("CPUs", "/cpus"),
              ResourceColumn.status("Memory (MiB)", "/memoryMebibytes"),
              ResourceColumn.status("Held by", "/consumer")),
          Kinds.ADDRESS_POOL,
          List.of(
              ResourceColumn.spec("Subnet", "/subnet"),
              ResourceColumn.status("Used", "/used"),
              ResourceColumn.status("Free", "/free")),
          Kinds.FLEET,
          List.of(ResourceColumn.status("Newest release", "/releases/0/number")),
          Kinds.ADDON_SET,
          List.of(ResourceColumn.CLUSTER),
          Kinds.APPLICATION,
          List.of(
              ResourceColumn.CLUSTER,
              ResourceColumn.status("Sync", "/sync"),
              ResourceColumn.status("Health", "/health"),
              ResourceColumn.status("Revision", "/revision")),
          Kinds.ROLLOUT,
          List.of(
              ResourceColumn.spec("Subject", "/subject/name"),
              ResourceColumn.spec("Stable", "/stableRevision"),
              ResourceColumn.spec("Canary", "/canaryRevision"),
              ResourceColumn.status("Weight reached (%)", "/canary/reached/weight")));

  static List<ResourceColumn> columnsOf(Kind<?, ?> kind) {
    return COLUMNS.getOrDefault(kind, List.of());
  }

  static ResourceTable of(Kind<?, ?> kind, List<Resource> resources) {
    List<ResourceColumn> columns = columnsOf(kind);
    List<Row> rows =
        resources.stream()
            .filter(resource -> resource.kind().equals(kind.name()))
            .map(
                resource ->
                    new Row(
                        ResourceSummary.of(resource),
                        columns.stream().map(column -> column.read().apply(resource)).toList()))
            .sorted(Comparator.comparing(Row::item, ResourceSummary.WORST_FIRST))
            .toList();
    return new ResourceTable(
        kind.plural(),
        titleOf(kind),
        columns.stream().map(ResourceColumn::label).toList(),
        CappedList.of(rows));
  }

  /** The kind's plural, in the kind's own capitals. */
  static String titleOf(Kind<?, ?> kind) {
    int stem = kind.name().length() - 1;
    return kind.name().substring(0, stem) + kind.plural().substring(stem);
  }
}
