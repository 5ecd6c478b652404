package dev.slipway.pools.plan;

import static java.util.stream.Collectors.toSet;

import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.PoolMemberConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/** Adds members until the pool has its size, or says which hosts are missing. */
final class Growth {
  private final Draft draft;
  private final Assignment assignment;
  private final MachinePoolSpec spec;

  private Growth(Draft draft, Assignment assignment) {
    this.draft = draft;
    this.assignment = assignment;
    this.spec = draft.goal.spec();
  }

  static void apply(Draft draft, Assignment assignment) {
    Growth growth = new Growth(draft, assignment);
    int reserved = growth.addConfigured(true, 0);
    // A member that picks its host might take, and erase, one whose disks another member names.
    if (!growth.namedDiskExposed()) {
      growth.addOthers(growth.addConfigured(false, reserved));
    }
    growth.tellOfCrowdedOut();
    draft
        .vacated
        .subList(
            Math.min(draft.vacated.size(), Math.max(0, growth.lacking())), draft.vacated.size())
        .clear();
  }

  private int lacking() {
    return draft.goal.size() - draft.places();
  }

  /** No running member is wiped to make way for a new entry of statefulConfig. */
  private void tellOfCrowdedOut() {
    if (lacking() > 0
        || draft.staying().stream()
            .map(Member::name)
            .allMatch(spec.statefulConfig()::containsKey)) {
      return;
    }
    for (String name : new TreeSet<>(spec.statefulConfig().keySet())) {
      if (!draft.hasName(name)) {
        draft.hold(
            new Hold(
                Hold.Topic.HOSTS,
                "NoPlaceForMember",
                "Member "
                    + name
                    + " cannot be made: the pool has its size, with members that have no entry in statefulConfig",
                "Raise targetSize. Lowering it again afterwards takes a member that has no entry."));
      }
    }
  }

  private boolean namedDiskExposed() {
    return draft.staying().stream()
            .anyMatch(member -> member.namedHost != null && draft.host(member) == null)
        || spec.statefulConfig().entrySet().stream()
            .anyMatch(entry -> awaitsItsDisk(entry.getKey(), entry.getValue()));
  }

  /**
   * Adds the members that statefulConfig names, those with disks or those without. Returns how many
   * places are kept for members that must wait.
   */
  private int addConfigured(boolean withDisks, int reservedBefore) {
    Set<String> present = draft.staying().stream().map(Member::name).collect(toSet());
    int reserved = reservedBefore;
    for (Map.Entry<String, PoolMemberConfig> entry :
        new TreeMap<>(spec.statefulConfig()).entrySet()) {
      boolean hasDisks = !entry.getValue().preservedState().disks().isEmpty();
      if (hasDisks == withDisks
          && !present.contains(entry.getKey())
          && lacking() > reserved
          && !addConfigured(entry.getKey(), entry.getValue())) {
        reserved++;
      }
    }
    return reserved;
  }

  private boolean addConfigured(String name, PoolMemberConfig config) {
    if (draft.world.nameTaken().test(name)) {
      draft.hold(
          new Hold(
              Hold.Topic.HOSTS,
              "NameTaken",
              "A Machine that is not this pool's has the name " + name,
              "Give the member another name in statefulConfig."));
    }
    if (draft.hasName(name) || draft.room() < 1) {
      return false;
    }
    Optional<String> source =
        config.preservedState().disks().values().stream()
            .map(PoolMemberConfig.Disk::source)
            .findFirst();
    Optional<Member> member =
        source.isEmpty() ? addAnywhere(name) : addAtDisk(name, config, source.get());
    member.ifPresent(added -> added.config = config);
    return member.isPresent();
  }

  private Optional<Member> addAtDisk(String name, PoolMemberConfig config, String source) {
    Host host = draft.stock.withDisk(source).orElse(null);
    if (host == null) {
      return refuse(name, "no host has the disk " + source);
    }
    String subject = "host " + host.ref().name() + ", which has the disk " + source + ", ";
    Optional<String> risk = Machines.care(spec, name, config, null).risk(host.status().disks());
    if (risk.isPresent()) {
      return refuse(name, subject + risk.get());
    }
    List<String> zones = spec.distributionPolicy().zones();
    if (!host.isIn(spec.location()) || !(zones.isEmpty() || zones.contains(host.zone()))) {
      return refuse(name, subject + "is outside the pool's location or zones");
    }
    Optional<Goal.Version> version =
        assignment.vacant().stream()
            .filter(vacant -> host.suits(vacant.revision(), draft.goal.namespace()))
            .findFirst();
    if (version.isEmpty()) {
      return refuse(name, subject + "does not match the template's hostSelector");
    }
    if (!host.free() || !draft.stock.take(host.ref())) {
      return refuse(name, subject + "is not free");
    }
    assignment.fill(version.get());
    Member member = draft.add(name, version.get(), host.zone());
    member.namedHost = host.ref();
    return Optional.of(member);
  }

  private Optional<Member> addAnywhere(String name) {

    for (Goal.Version version : assignment.vacant()) {
      Optional<String> zone = draft.placement.take(version.revision());
      if (zone.isPresent()) {
        assignment.fill(version);
        return Optional.of(draft.add(name, version, zone.get()));
      }
    }
    return refuse(
        name,
        draft.stock.whatIsMissing(
            assignment.vacant().get(0).revision(), draft.placement.allowed()));
  }

  /** Whether a free host has a disk that is named for a member which does not exist yet. */
  private boolean awaitsItsDisk(String name, PoolMemberConfig config) {
    return !draft.hasName(name)
        && config.preservedState().disks().values().stream()
            .anyMatch(
                disk ->
                    draft
                        .stock
                        .withDisk(disk.source())
                        .filter(host -> host.free() && host.status().setAsideFor() == null)
                        .isPresent());
  }

  private Optional<Member> refuse(String name, String why) {
    draft.hold(
        new Hold(
            Hold.Topic.HOSTS,
            "NoHostForMember",
            "Member " + name + " cannot be made: " + why,
            "Check its entry in statefulConfig against: slipway get hosts -o yaml"));
    return Optional.empty();
  }

  private void addOthers(int reserved) {
    if (lacking() <= reserved) {
      return;
    }
    Map<String, Integer> freedSoon = new HashMap<>();
    for (Member member : draft.members()) {
      Host host = draft.host(member);
      if (member.stage == Member.Stage.LEAVING && host != null && !host.faulty()) {
        freedSoon.merge(member.zone, 1, Integer::sum);
      }
    }
    int leaving = freedSoon.values().stream().mapToInt(Integer::intValue).sum();
    int awaited = reserved + refillVacated(freedSoon);
    while (lacking() > awaited && draft.room() > 0) {
      if (!add(draft.placement::take)) {
        if (leaving == 0) {
          draft.hold(shortage(lacking() - reserved));
        }
        return;
      }
    }
  }

  /** Returns how many vacated places wait for a host that is being freed. */
  private int refillVacated(Map<String, Integer> freedSoon) {
    List<String> left = new ArrayList<>();
    int awaited = 0;
    for (String zone : draft.vacated) {
      if (lacking() <= 0
          || draft.room() < 1
          || !add(
              revision -> Optional.of(zone).filter(unused -> draft.stock.take(revision, zone)))) {
        left.add(zone);
        awaited += freedSoon.merge(zone, -1, Integer::sum) >= 0 ? 1 : 0;
      }
    }
    draft.vacated.clear();
    draft.vacated.addAll(left);
    return awaited;
  }

  private boolean add(Function<Revision, Optional<String>> takeHost) {
    for (Goal.Version version : assignment.vacant()) {
      Optional<String> zone = takeHost.apply(version.revision());
      if (zone.isPresent()) {
        assignment.fill(version);
        draft.add(version, zone.get());
        return true;
      }
    }
    return false;
  }

  private Hold shortage(int members) {
    Revision revision = assignment.vacant().get(0).revision();
    boolean elsewhere =
        draft.placement.zones().stream().anyMatch(zone -> draft.stock.count(revision, zone) > 0);
    return new Hold(
        Hold.Topic.HOSTS,
        "HostShortage",
        "%s of %s members cannot be made: %s"
            .formatted(
                members,
                draft.goal.size(),
                draft.stock.whatIsMissing(revision, draft.placement.allowed())),
        elsewhere
            ? "Add or free a host there. Other zones have some, which distributionPolicy.targetShape BALANCED would use."
            : "Add or free a host, or lower the size. See: slipway get hosts");
  }
}
