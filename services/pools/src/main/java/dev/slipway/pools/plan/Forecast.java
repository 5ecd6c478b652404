package dev.slipway.pools.plan;

import static java.util.stream.Collectors.toSet;

import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.PoolMemberConfig;
import dev.slipway.model.preview.Preview.Impact;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a goal would do to each member, however long that takes. */
public final class Forecast {

  /** A hold of the whole pool has no member. */
  public record Item(@Nullable String member, Impact impact, String detail) {}

  private Forecast() {}

  public static List<Item> of(Goal goal, Roster roster, World world) {
    List<Item> items = new ArrayList<>();
    Draft draft = new Draft(goal, roster, world);
    Substitutions.settle(draft);
    List<Member> before = draft.staying();
    Shrinking.toTheEnd(draft);
    Assignment assignment = Assignment.of(draft);
    Set<String> known = draft.members().stream().map(Member::name).collect(toSet());
    Growth.apply(draft, assignment);
    for (Member member : draft.staying()) {
      if (!known.contains(member.name)) {
        items.add(
            new Item(
                member.name,
                Impact.WIPE,
                "a host"
                    + (member.zone.isEmpty() ? "" : " in zone " + member.zone)
                    + " is imaged from MachineTemplate "
                    + draft.revision(member).template()
                    + disks(care(draft, member, member.config), false)));
      }
    }
    for (Member member : before) {
      if (member.leaving() || assignment.of(member).isEmpty()) {
        items.add(
            new Item(
                member.name,
                Impact.WIPE,
                "it is drained, and its host is wiped and freed"
                    + disks(care(draft, member, member.config), true)));
      } else {
        addUpdate(draft, member, assignment.of(member).orElseThrow(), items);
      }
    }
    addMoves(draft, assignment, items);
    Set<String> wiped =
        items.stream()
            .filter(item -> item.impact() == Impact.WIPE)
            .map(Item::member)
            .collect(toSet());
    before.stream()
        .filter(member -> wiped.contains(member.name) && draft.holdsData(member))
        .forEach(
            member ->
                items.add(
                    new Item(
                        member.name,
                        Impact.HELD,
                        "its Node has local volumes, so its wipe waits for approval")));
    draft.toPlan().holds().forEach(hold -> items.add(new Item(null, Impact.HELD, hold.message())));
    return items;
  }

  private static void addMoves(Draft draft, Assignment assignment, List<Item> items) {
    List<Member> before = draft.staying();
    Set<String> wiped =
        items.stream()
            .filter(item -> item.impact() == Impact.WIPE)
            .map(Item::member)
            .collect(toSet());
    Redistribution.apply(draft, assignment);
    for (Member member : before) {
      boolean moves = member.stage != Member.Stage.STAYING || draft.waiting.contains(member.name);
      if (moves && !wiped.contains(member.name)) {
        items.add(
            new Item(
                member.name,
                Impact.WIPE,
                "it makes way for a member in another zone, as may others after it, and its host is wiped and freed"));
      }
    }
  }

  private static void addUpdate(Draft draft, Member member, Goal.Version target, List<Item> items) {
    Update update = Update.of(draft, member, target);
    update.held().ifPresent(hold -> items.add(new Item(member.name, Impact.HELD, hold.message())));
    HostPolicy care = care(draft, member, update.config());
    Optional.ofNullable(draft.sight(member))
        .flatMap(sight -> exposure(sight.standing().care(), care))
        .ifPresent(detail -> items.add(new Item(member.name, Impact.UPDATE, detail)));
    Revision revision = target.revision();
    String purpose =
        update.version() == null ? "" : " for " + difference(draft.revision(member), revision);
    if (update.action() == Disruption.REFRESH) {
      items.add(new Item(member.name, Impact.UPDATE, "REFRESH" + purpose + ": no reboot"));
    } else if (update.action() == Disruption.RESTART) {
      items.add(
          new Item(member.name, Impact.REBOOT, "RESTART" + purpose + ": it drains and reboots"));
    } else if (update.action() == Disruption.REPLACE && draft.goal.spec().recreates()) {
      items.add(
          new Item(
              member.name,
              Impact.WIPE,
              "REPLACE"
                  + purpose
                  + ": it is drained, and its host is imaged again"
                  + disks(care, false)));
    } else if (update.action() == Disruption.REPLACE) {
      boolean ownHost =
          draft.allowance.unavailable() > 0 && Updates.leavesAHost(draft, member, revision);
      if (ownHost || draft.placement.hasHostInPlaceOf(member.zone, revision)) {
        items.add(
            new Item(
                member.name,
                Impact.WIPE,
                "REPLACE"
                    + purpose
                    + ": a new member takes its place, and its host is wiped and freed"
                    + disks(care(draft, member, member.config), true)));
      } else {
        Updates.noSpareHost(member, draft.placement.whatIsMissingInPlaceOf(member.zone, revision))
            .ifPresent(hold -> items.add(new Item(member.name, Impact.HELD, hold.message())));
      }
    }
  }

  private static String difference(Revision from, Revision to) {
    List<String> parts = new ArrayList<>();
    if (!from.template().equals(to.template())) {
      parts.add("MachineTemplate " + to.template());
    }
    if (!from.pins().talosVersion().equals(to.pins().talosVersion())) {
      parts.add("Talos " + to.pins().talosVersion());
    }
    if (!from.pins().kubernetesVersion().equals(to.pins().kubernetesVersion())) {
      parts.add("Kubernetes " + to.pins().kubernetesVersion());
    }
    if (!from.marks().equals(to.marks())) {
      parts.add("allInstancesConfig");
    }
    return parts.isEmpty() ? "the Cluster's config" : String.join(", ", parts);
  }

  private static HostPolicy care(Draft draft, Member member, @Nullable PoolMemberConfig config) {
    return Machines.care(draft.goal.spec(), member.name, config, null);
  }

  /** A change that does nothing to a disk now, and lets something later erase it. */
  private static Optional<String> exposure(@Nullable HostPolicy before, HostPolicy after) {
    if (before == null || !before.keepsDisks()) {
      return Optional.empty();
    }
    String disks = String.join(", ", before.disks());
    if (!after.keepsDisks()) {
      return Optional.of(
          disks
              + " is no longer kept: Metal3's cleaning goes back on, for its next imaging and for when it leaves");
    }
    return Optional.of(disks + " is from now on erased when it leaves")
        .filter(unused -> after.eraseDisks() && !before.eraseDisks());
  }

  private static String disks(HostPolicy care, boolean leaving) {
    if (care.disks().isEmpty()) {
      return "; unless its cleaning is disabled, Metal3 erases every disk";
    }
    return "; "
        + String.join(", ", care.disks())
        + (leaving && care.eraseDisks() ? " is erased" : " is kept");
  }
}
