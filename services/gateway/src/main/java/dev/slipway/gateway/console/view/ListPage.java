package dev.slipway.gateway.console.view;

import dev.slipway.gateway.read.Matches;
import dev.slipway.gateway.read.ResourceFilter;
import dev.slipway.gateway.read.VisibleResources;
import dev.slipway.gateway.read.ZoneCount;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.Kind;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.refs.InCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One page of a kind's list.
 *
 * @param fault what is wrong with the query; the form keeps it, so that it can be mended
 */
public record ListPage(
    ListQuery query,
    List<FilterField> fields,
    CappedList<ZoneView> zones,
    ResourceTable table,
    int page,
    @Nullable String fault) {

  /** A filter that is typed, with some of the values that it may have. */
  public record FilterField(String name, String label, String hint, List<String> suggestions) {}

  /** A link to another page of the list. */
  public record PageLink(String label, String href) {}

  private static final int ROWS = 50;
  private static final int SUGGESTIONS = 100;

  public static ListPage of(ListQuery query, VisibleResources visible) {
    Matches found = new Matches(List.of(), 0);
    List<ZoneCount> zones = List.of();
    int page = 1;
    String fault = null;
    try {
      ResourceFilter filter = query.filter(visible.namespaces());
      page = query.page();
      found = visible.index().search(query.kind(), filter, (page - 1) * ROWS, ROWS);
      // A list shrinks while it is open, as its resources recover.
      if (page > lastPage(found.total())) {
        page = lastPage(found.total());
        found = visible.index().search(query.kind(), filter, (page - 1) * ROWS, ROWS);
      }
      if (query.kind().equals(Kinds.HOST)) {
        zones = visible.index().zones(filter.namespaces());
      }
    } catch (Refusal e) {
      fault = e.problem().detail();
    }
    return new ListPage(
        query,
        fieldsOf(query, zones, visible),
        ZoneView.of(query, zones),
        ResourceTable.of(query, found, visible),
        page,
        fault);
  }

  public List<ListState> states() {
    return List.of(ListState.values());
  }

  /** On a phone they fill the screen, and would hide what a search or a link has found. */
  public boolean showsZones() {
    return page == 1 && !zones.shown().isEmpty() && !query.with("namespace", "").filtered();
  }

  /** Such as "51–100 of 300". */
  public String range() {
    int before = (page - 1) * ROWS;
    return "%s–%s of %s"
        .formatted(
            PageText.count(before + 1),
            PageText.count(before + table.rows().size()),
            PageText.count(table.total()));
  }

  public List<PageLink> pageLinks() {
    List<PageLink> links = new ArrayList<>();
    if (page > 1) {
      links.add(new PageLink("First", query.onPage(1).href()));
      links.add(new PageLink("Previous", query.onPage(page - 1).href()));
    }
    if (page < lastPage(table.total())) {
      links.add(new PageLink("Next", query.onPage(page + 1).href()));
      links.add(new PageLink("Last", query.onPage(lastPage(table.total())).href()));
    }
    return links;
  }

  private static int lastPage(int total) {
    return Math.max(1, (total + ROWS - 1) / ROWS);
  }

  private static List<FilterField> fieldsOf(
      ListQuery query, List<ZoneCount> zones, VisibleResources visible) {
    Kind<?, ?> kind = query.kind();
    List<FilterField> fields = new ArrayList<>();
    List<String> namespaces =
        visible.index().namespacesWith(kind, visible.namespaces(), SUGGESTIONS);
    fields.add(new FilterField("namespace", "Namespace", "Any", namespaces));
    if (InCluster.class.isAssignableFrom(kind.specType()) || !query.value("cluster").isEmpty()) {
      fields.add(new FilterField("cluster", "Cluster", "Any", clusters(visible)));
    }
    if (kind.equals(Kinds.HOST) || !query.value("zone").isEmpty()) {
      List<String> names = zones.stream().limit(SUGGESTIONS).map(ZoneCount::zone).toList();
      fields.add(new FilterField("zone", "Zone", "Any", names));
    }
    fields.add(new FilterField("labels", "Labels", "key=value", List.of()));
    return fields;
  }

  private static List<String> clusters(VisibleResources visible) {
    ResourceFilter any = ResourceFilter.of(visible.namespaces(), ListState.ANY.covers());
    return Stream.<Kind<?, ?>>of(Kinds.CLUSTER, Kinds.EXTERNAL_CLUSTER)
        .flatMap(kind -> visible.index().search(kind, any, 0, SUGGESTIONS).items().stream())
        .map(cluster -> cluster.key().name())
        .distinct()
        .sorted()
        .toList();
  }
}
