package dev.slipway.gateway.console.view;

import dev.slipway.gateway.read.IndexedResource;
import dev.slipway.gateway.read.Matches;
import dev.slipway.gateway.read.VisibleResources;
import dev.slipway.model.Kind;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.refs.InCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Some resources of one kind as a table, most urgent first.
 *
 * @param total how many the whole list has
 */
public record ResourceTable(ListQuery list, List<String> headings, List<Row> rows, int total) {
  /** A resource and its columns. */
  public record Row(ResourceSummary item, List<Cell> cells) {}

  /** A name is a link if the viewer can open what it names. */
  public record Cell(String label, String text, @Nullable String href) {
    public boolean blank() {
      return text.equals(PageText.NOTHING);
    }
  }

  private static final String NAMESPACE = "Namespace";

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
              ResourceColumn.HOST,
              ResourceColumn.status("Talos", "/talosVersion"),
              ResourceColumn.status("Kubelet", "/kubeletVersion")),
          Kinds.MACHINE_POOL,
          List.of(
              ResourceColumn.CLUSTER,
              ResourceColumn.reference("Template", "/instanceTemplate", Kinds.MACHINE_TEMPLATE),
              ResourceColumn.ratio("Available", "available", "targetSize"),
              ResourceColumn.ratio("Updated", "updated", "targetSize")),
          Kinds.HOST,
          List.of(
              ResourceColumn.ZONE,
              ResourceColumn.POWER,
              ResourceColumn.HARDWARE,
              ResourceColumn.CONSUMER),
          Kinds.ADDRESS_POOL,
          List.of(
              ResourceColumn.spec("Subnet", "/subnet"),
              ResourceColumn.status("Used", "/used"),
              ResourceColumn.status("Free", "/free")),
          Kinds.FLEET,
          List.of(ResourceColumn.status("Newest release", "/releases/0/number")),
          Kinds.HOST_CLAIM,
          List.of(ResourceColumn.CLUSTER, ResourceColumn.HOST),
          Kinds.APPLICATION,
          List.of(
              ResourceColumn.CLUSTER,
              ResourceColumn.status("Sync", "/sync"),
              ResourceColumn.status("Health", "/health"),
              ResourceColumn.status("Revision", "/revision")),
          Kinds.ROLLOUT,
          List.of(
              ResourceColumn.CLUSTER,
              ResourceColumn.SUBJECT,
              ResourceColumn.spec("Stable", "/stableRevision"),
              ResourceColumn.spec("Canary", "/canaryRevision"),
              ResourceColumn.status("Weight reached (%)", "/canary/reached/weight")));

  static List<ResourceColumn> columnsOf(Kind<?, ?> kind) {
    boolean inCluster = InCluster.class.isAssignableFrom(kind.specType());
    return COLUMNS.getOrDefault(kind, inCluster ? List.of(ResourceColumn.CLUSTER) : List.of());
  }

  static ResourceTable of(ListQuery list, Matches found, VisibleResources visible) {
    List<ResourceColumn> columns = new ArrayList<>(columnsOf(list.kind()));
    if (found.items().stream()
        .anyMatch(item -> !item.resource().metadata().ownerReferences().isEmpty())) {
      columns.add(ResourceColumn.OWNER);
    }
    return new ResourceTable(
        list,
        Stream.concat(Stream.of(NAMESPACE), columns.stream().map(ResourceColumn::label)).toList(),
        found.items().stream().map(item -> row(item, columns, list, visible)).toList(),
        found.total());
  }

  /** In columns, with the name and the phase. */
  public int width() {
    return headings.size() + 2;
  }

  private static Row row(
      IndexedResource item,
      List<ResourceColumn> columns,
      ListQuery list,
      VisibleResources visible) {
    String namespace = item.key().namespace();
    List<Cell> cells = new ArrayList<>();
    cells.add(new Cell(NAMESPACE, namespace, list.with("namespace", namespace).href()));
    for (ResourceColumn column : columns) {
      String text = column.read().apply(item.resource());
      Optional<String> href =
          column.equals(ResourceColumn.ZONE) && !text.equals(PageText.NOTHING)
              ? Optional.of(list.with("zone", text).href())
              : column
                  .targets()
                  .apply(item)
                  .filter(visible::has)
                  .findFirst()
                  .map(ResourceSummary::hrefOf);
      cells.add(new Cell(column.label(), text, href.orElse(null)));
    }
    return new Row(ResourceSummary.of(item.resource()), cells);
  }
}
