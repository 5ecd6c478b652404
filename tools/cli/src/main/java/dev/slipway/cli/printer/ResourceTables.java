package dev.slipway.cli.printer;

import dev.slipway.cli.terminal.TextTable;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table for each kind, in the order in which the kinds first come. Rows may be added for ever.
 */
public final class ResourceTables {
  private static final class Table {
    final ResourceColumns columns;
    final TextTable text = new TextTable();
    final List<List<String>> unprinted = new ArrayList<>();

    Table(ResourceColumns columns) {
      this.columns = columns;
    }
  }

  private final ResourceColumns.Layout layout;
  private final Map<String, Table> tables = new LinkedHashMap<>();
  private @Nullable String lastKind;

  public ResourceTables(ResourceColumns.Layout layout) {
    this.layout = layout;
  }

  public void add(Resource resource, Instant now) {
    Table table = tableOf(resource);
    table.unprinted.add(table.columns.row(resource, now));
  }

  /** The last row of a resource that has left a watch, with one word for why. */
  public void addLast(Resource resource, String why, Instant now) {
    Table table = tableOf(resource);
    table.unprinted.add(table.columns.lastRow(resource, why, now));
  }

  /** The rows added since the last call. The titles come again whenever the kind changes. */
  public List<String> takeLines() {
    List<String> lines = new ArrayList<>();
    tables.forEach(
        (kind, table) -> {
          if (table.unprinted.isEmpty()) {
            return;
          }
          if (!kind.equals(lastKind)) {
            if (lastKind != null) {
              lines.add("");
            }
            table.unprinted.add(0, table.columns.titles());
          }
          lines.addAll(table.text.lines(table.unprinted));
          table.unprinted.clear();
          lastKind = kind;
        });
    return lines;
  }

  private Table tableOf(Resource resource) {
    return tables.computeIfAbsent(
        resource.kind(),
        kind -> new Table(new ResourceColumns(Kinds.named(kind).orElseThrow(), layout)));
  }
}
