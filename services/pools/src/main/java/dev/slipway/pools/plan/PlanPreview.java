package dev.slipway.pools.plan;

import static java.util.stream.Collectors.toSet;

import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.preview.Preview.Impact;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What would happen to each member until the pool is as desired, for {@code slipway diff}. */
public final class PlanPreview {
  /** A hold of the whole pool has no member. */
  public record Item(@Nullable String member, Impact impact, String detail) {}

  private final PlanDraft draft;
  private final List<Item> items = new ArrayList<>();
  private final Set<String> wiped = new HashSet<>();

  private PlanPreview(PlanDraft draft) {
    this.draft = draft;
  }

  public static List<Item> of(DesiredPool desired, MemberList memberList, PlanInputs inputs) {
    return new PlanPreview(new PlanDraft(desired, memberList, inputs)).items();
  }

  private List<Item> items() {
    SurgeReplacements.settle(draft);
    List<PoolMember> before = draft.staying();
    ScaleDown.toTheEnd(draft);
    VersionAssignment assignment = VersionAssignment.of(draft);
    Set<String> known = draft.members().stream().map(PoolMember::name).collect(toSet());
    ScaleUp.apply(draft, assignment);

    draft.staying().stream().filter(member -> !known.contains(member.name)).forEach(this::addNew);
    for (PoolMember member : before) {
      if (member.leaving() || assignment.of(member).isEmpty()) {
        wipe(member, "it is drained, and its host is wiped and freed" + disks(member, true));
      } else {
        addUpdate(member, assignment.of(member).orElseThrow());
      }
    }
    addMoves(assignment);
    for (PoolMember member : before) {
      if (wiped.contains(member.name) && draft.holdsData(member)) {
        add(member, Impact.HELD, "its Node has local volumes, so its wipe waits for approval");
      }
    }
    draft.toPlan().holds().forEach(hold -> items.add(new Item(null, Impact.HELD, hold.message())));
    return items;
  }

  private void addNew(PoolMember member) {
    String host = member.zone.isEmpty() ? "a host" : "a host in zone " + member.zone;
    String template = draft.revision(member).template();
    wipe(
        member,
        host
            + " is imaged from MachineTemplate "
            + template
            + addresses(draft.revision(member))
            + disks(member, false));
  }

  private static String addresses(TemplateRevision revision) {
    List<String> pools = revision.network() == null ? List.of() : revision.network().pools();
    return pools.isEmpty()
        ? ""
        : ", with an address from AddressPool " + String.join(" and ", pools);
  }

  private void addMoves(VersionAssignment assignment) {
    List<PoolMember> before = draft.staying();
    ZoneRebalancing.apply(draft, assignment);
    for (PoolMember member : before) {
      boolean moves =
          member.stage != PoolMember.Stage.STAYING || draft.waiting.contains(member.name);
      if (moves && !wiped.contains(member.name)) {
        wipe(
            member,
            "it makes way for a member in another zone, as may others after it, and its host is wiped and freed");
      }
    }
  }

  private void addUpdate(PoolMember member, DesiredPool.Version target) {
    MemberUpdate update = MemberUpdate.of(draft, member, target);
    update.held().ifPresent(hold -> add(member, Impact.HELD, hold.message()));
    HostPolicy hostPolicy =
        MemberMachines.hostPolicy(draft.spec, member.name, update.config(), null);
    Optional.ofNullable(draft.observed(member))
        .flatMap(observed -> exposure(observed.standing().care(), hostPolicy))
        .ifPresent(detail -> add(member, Impact.UPDATE, detail));
    TemplateRevision revision = target.revision();
    String action =
        update.action()
            + (update.version() == null
                ? ""
                : " for " + difference(draft.revision(member), revision));
    if (update.action() == Disruption.REFRESH) {
      add(member, Impact.UPDATE, action + ": no reboot");
    } else if (update.action() == Disruption.RESTART) {
      add(member, Impact.REBOOT, action + ": it drains and reboots");
    } else if (update.action() == Disruption.REPLACE && draft.spec.recreates()) {
      wipe(
          member,
          action + ": it is drained, and its host is imaged again" + disks(hostPolicy, false));
    } else if (update.action() == Disruption.REPLACE) {
      boolean ownHost =
          draft.budget.unavailable() > 0 && RollingUpdate.leavesAHost(draft, member, revision);
      if (ownHost || draft.placement.hasHostInPlaceOf(member.zone, revision)) {
        String detail = ": a new member takes its place, and its host is wiped and freed";
        wipe(member, action + detail + disks(member, true));
      } else {
        RollingUpdate.noSpareHost(
                member, draft.placement.whatIsMissingInPlaceOf(member.zone, revision))
            .ifPresent(hold -> add(member, Impact.HELD, hold.message()));
      }
    }
  }

  private void wipe(PoolMember member, String detail) {
    wiped.add(member.name);
    add(member, Impact.WIPE, detail);
  }

  private void add(PoolMember member, Impact impact, String detail) {
    items.add(new Item(member.name, impact, detail));
  }

  private static String difference(TemplateRevision from, TemplateRevision to) {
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
    if (!Objects.equals(from.network(), to.network())) {
      parts.add("hostNetwork" + addresses(to));
    }
    if (!from.nodeMetadata().equals(to.nodeMetadata())) {
      parts.add("allInstancesConfig");
    }
    return parts.isEmpty() ? "the Cluster's config" : String.join(", ", parts);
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

  private String disks(PoolMember member, boolean leaving) {
    return disks(MemberMachines.hostPolicy(draft.spec, member), leaving);
  }

  private static String disks(HostPolicy hostPolicy, boolean leaving) {
    if (hostPolicy.disks().isEmpty()) {
      return "; unless its cleaning is disabled, Metal3 erases every disk";
    }
    return "; "
        + String.join(", ", hostPolicy.disks())
        + (leaving && hostPolicy.eraseDisks() ? " is erased" : " is kept");
  }
}
