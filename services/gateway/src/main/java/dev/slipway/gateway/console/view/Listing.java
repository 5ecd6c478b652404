package dev.slipway.gateway.console.view;

import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The resources of one kind as a table, those in trouble first. */
public record Listing(String id, String title, List<String> headings, Capped<Row> rows) {
  /** A resource and its columns. */
  public record Row(Item item, List<String> cells) {}

  private static final Map<Kind<?, ?>, List<Figure>> COLUMNS =
      Map.of(
          Kinds.CLUSTER,
          List.of(
              Figure.share("Control planes", "readyControlPlanes", "totalControlPlanes"),
              Figure.share("Workers", "readyWorkers", "totalWorkers"),
              Figure.status("Talos", "/talosVersion"),
              Figure.status("Kubernetes", "/kubernetesVersion")),
          Kinds.MACHINE,
          List.of(
              Figure.CLUSTER,
              Figure.spec("Role", "/role"),
              Figure.status("Host", "/hostRef/name"),
              Figure.status("Talos", "/talosVersion"),
              Figure.status("Kubelet", "/kubeletVersion")),
          Kinds.MACHINE_POOL,
          List.of(
              Figure.CLUSTER,
              Figure.spec("Template", "/instanceTemplate"),
              Figure.share("Available", "available", "targetSize"),
              Figure.share("Updated", "updated", "targetSize")),
          Kinds.HOST,
          List.of(
              Figure.status("Zone", "/zone"),
              Figure.status("CPUs", "/cpus"),
              Figure.status("Memory (MiB)", "/memoryMebibytes"),
              Figure.status("Held by", "/consumer")),
          Kinds.ADDON_SET,
          List.of(Figure.CLUSTER),
          Kinds.APPLICATION,
          List.of(
              Figure.CLUSTER,
              Figure.status("Sync", "/sync"),
              Figure.status("Health", "/health"),
              Figure.status("Revision", "/revision")),
          Kinds.ROLLOUT,
          List.of(
              Figure.spec("Subject", "/subject/name"),
              Figure.spec("Stable", "/stableRevision"),
              Figure.spec("Canary", "/canaryRevision"),
              Figure.status("Weight reached (%)", "/canary/reached/weight")));

  static List<Figure> figuresOf(Kind<?, ?> kind) {
    return COLUMNS.getOrDefault(kind, List.of());
  }

  static Listing of(Kind<?, ?> kind, List<Resource> resources) {
    List<Figure> columns = figuresOf(kind);
    List<Row> rows =
        resources.stream()
            .filter(resource -> resource.kind().equals(kind.name()))
            .map(
                resource ->
                    new Row(
                        Item.of(resource),
                        columns.stream().map(column -> column.read().apply(resource)).toList()))
            .sorted(Comparator.comparing(Row::item, Item.WORST_FIRST))
            .toList();
    return new Listing(
        kind.plural(),
        titleOf(kind),
        columns.stream().map(Figure::label).toList(),
        Capped.of(rows));
  }

  /** The kind's plural, in the kind's own capitals. */
  static String titleOf(Kind<?, ?> kind) {
    int stem = kind.name().length() - 1;
    return kind.name().substring(0, stem) + kind.plural().substring(stem);
  }
}
