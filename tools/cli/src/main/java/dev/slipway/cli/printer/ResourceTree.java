package dev.slipway.cli.printer;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.slipway.cli.terminal.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What {@code tree} prints.
 *
 * @param relation what it is to its parent; none at the root
 */
public record ResourceTree(
    String kind,
    String name,
    @Nullable Relation relation,
    boolean ready,
    String phase,
    @Nullable String waitingFor,
    List<ResourceTree> children) {
  /** A parent's relation to a child. */
  public enum Relation {
    /** The child is deleted with it. */
    OWNS,
    /** The child runs in the parent's cluster. */
    RUNS,
    NEEDS;

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public List<String> lines() {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("NAME", "READY", "PHASE", "WAITING FOR"));
    addRows(rows, "", "");
    return TextTable.of(rows);
  }

  private void addRows(List<List<String>> rows, String branch, String trunk) {
    String verb = relation == null || relation == Relation.OWNS ? "" : relation.wireName() + " ";
    rows.add(
        List.of(
            branch + verb + kind + " " + name,
            ready ? "yes" : "no",
            phase,
            waitingFor == null ? "" : waitingFor));
    for (int i = 0; i < children.size(); i++) {
      boolean last = i == children.size() - 1;
      children.get(i).addRows(rows, trunk + (last ? "└─ " : "├─ "), trunk + (last ? "   " : "│  "));
    }
  }
}
