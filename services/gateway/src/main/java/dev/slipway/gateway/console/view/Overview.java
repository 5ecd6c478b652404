package dev.slipway.gateway.console.view;

import dev.slipway.gateway.read.Matches;
import dev.slipway.gateway.read.ResourceFilter;
import dev.slipway.gateway.read.VisibleResources;
import dev.slipway.model.Attention;
import dev.slipway.model.Kind;
import dev.slipway.model.kinds.Kinds;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The console's overview page.
 *
 * @param attention most urgent first, and within one state causes first
 */
public record Overview(List<Tally> tallies, List<Group> attention, List<ResourceTable> tables) {

  /** How many of a kind are Ready, and in which states the others are. */
  public record Tally(ListQuery list, int ready, int total, List<Group> others) {}

  /** The first of a kind in one state. Each has its own room, so a crowd hides no other kind. */
  public record Group(
      ListQuery list, ListState state, BadgeColor color, int total, List<ResourceSummary> shown) {
    public int more() {
      return total - shown.size();
    }
  }

  private static final int SHOWN_IN_A_GROUP = 5;
  private static final int SHOWN_IN_A_TABLE = 10;

  /** Each kind stands above those that wait for it. */
  private static final List<Kind<?, ?>> CAUSES_FIRST =
      Stream.concat(
              Stream.<Kind<?, ?>>of(
                  Kinds.HOST,
                  Kinds.ADDRESS_POOL,
                  Kinds.HOST_CLAIM,
                  Kinds.MACHINE,
                  Kinds.MACHINE_TEMPLATE,
                  Kinds.MACHINE_POOL,
                  Kinds.CLUSTER,
                  Kinds.EXTERNAL_CLUSTER,
                  Kinds.PROMOTION_POLICY,
                  Kinds.FLEET_SOURCE,
                  Kinds.ROLLOUT,
                  Kinds.ADDON_SET,
                  Kinds.APPLICATION),
              Kinds.ALL.stream())
          .distinct()
          .toList();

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

  public static Overview of(VisibleResources visible) {
    List<Group> groups =
        Arrays.stream(Attention.values())
            .filter(state -> state != Attention.NONE)
            .flatMap(state -> CAUSES_FIRST.stream().map(kind -> group(kind, state, visible)))
            .filter(group -> group.total() > 0)
            .toList();
    return new Overview(
        COUNTED.stream().map(kind -> tally(kind, groups, visible)).toList(),
        groups,
        LISTED.stream()
            .map(
                kind ->
                    ResourceTable.of(
                        ListQuery.of(kind),
                        first(SHOWN_IN_A_TABLE, kind, ListState.ANY, visible),
                        visible))
            .filter(table -> table.total() > 0)
            .toList());
  }

  private static Group group(Kind<?, ?> kind, Attention attention, VisibleResources visible) {
    ListState state = ListState.of(attention);
    Matches found = first(SHOWN_IN_A_GROUP, kind, state, visible);
    return new Group(
        ListQuery.of(kind).in(state),
        state,
        BadgeColor.of(attention),
        found.total(),
        found.items().stream().map(item -> ResourceSummary.of(item.resource())).toList());
  }

  private static Tally tally(Kind<?, ?> kind, List<Group> groups, VisibleResources visible) {
    List<Group> others = groups.stream().filter(group -> group.list().kind().equals(kind)).toList();
    int ready = first(0, kind, ListState.READY, visible).total();
    return new Tally(
        ListQuery.of(kind), ready, ready + others.stream().mapToInt(Group::total).sum(), others);
  }

  private static Matches first(
      int size, Kind<?, ?> kind, ListState state, VisibleResources visible) {
    ResourceFilter filter = ResourceFilter.of(visible.namespaces(), state.covers());
    return visible.index().search(kind, filter, 0, size);
  }
}
