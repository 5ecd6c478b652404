package dev.slipway.pools.plan;

import static java.util.stream.Collectors.toSet;

import dev.slipway.model.Obstacle;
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
final class ScaleUp {
  private final PlanDraft draft;
  private final VersionAssignment assignment;

  private ScaleUp(PlanDraft draft, VersionAssignment assignment) {
    this.draft = draft;
    this.assignment = assignment;
  }

  static void apply(PlanDraft draft, VersionAssignment assignment) {
    ScaleUp scaleUp = new ScaleUp(draft, assignment);
    int reserved = scaleUp.addConfigured(true, 0);
    // A member that picks its host might take, and erase, one whose disks another member names.
    if (!scaleUp.namedDiskExposed()) {
      scaleUp.addOthers(scaleUp.addConfigured(false, reserved));
    }
    scaleUp.holdEntriesWithNoPlace();
    int stillVacant = Math.min(draft.vacated.size(), Math.max(0, scaleUp.lacking()));
    draft.vacated.subList(stillVacant, draft.vacated.size()).clear();
  }

  private int lacking() {
    return draft.desired.size() - draft.places();
  }

  /** No running member is wiped to make way for a new entry of statefulConfig. */
  private void holdEntriesWithNoPlace() {
    if (lacking() > 0
        || draft.staying().stream()
            .map(PoolMember::name)
            .allMatch(draft.spec.statefulConfig()::containsKey)) {
      return;
    }
    for (String name : new TreeSet<>(draft.spec.statefulConfig().keySet())) {
      if (!draft.hasName(name)) {
        draft.holdForHosts(
            PoolReason.NO_PLACE_FOR_MEMBER.because(
                "Member %s cannot be made: the pool has its size, with members that have no entry in statefulConfig"
                    .formatted(name)));
      }
    }
  }

  private boolean namedDiskExposed() {
    return draft.staying().stream()
            .anyMatch(member -> member.namedHost != null && draft.host(member) == null)
        || draft.spec.statefulConfig().entrySet().stream()
            .anyMatch(entry -> awaitsItsDisk(entry.getKey(), entry.getValue()));
  }

  /**
   * Adds the members that statefulConfig names, those with disks or those without. Returns how many
   * places are kept for members that must wait.
   */
  private int addConfigured(boolean withDisks, int reservedBefore) {
    Set<String> present = draft.staying().stream().map(PoolMember::name).collect(toSet());
    int reserved = reservedBefore;
    for (Map.Entry<String, PoolMemberConfig> entry :
        new TreeMap<>(draft.spec.statefulConfig()).entrySet()) {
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
    if (draft.inputs.nameTaken().test(name)) {
      draft.holdForHosts(
          PoolReason.NAME_TAKEN.because("A Machine that is not this pool's has the name " + name));
    }
    if (draft.hasName(name) || draft.room() < 1) {
      return false;
    }
    Optional<String> source =
        config.preservedState().disks().values().stream()
            .map(PoolMemberConfig.Disk::source)
            .findFirst();
    Optional<PoolMember> member =
        source.isEmpty() ? addAnywhere(name) : addAtDisk(name, config, source.get());
    member.ifPresent(added -> added.config = config);
    return member.isPresent();
  }

  private Optional<PoolMember> addAtDisk(String name, PoolMemberConfig config, String source) {
    PoolHost host = draft.freeHosts.withDisk(source).orElse(null);
    if (host == null) {
      return refuse(name, "no host has the disk " + source);
    }
    String subject = "host " + host.ref().name() + ", which has the disk " + source + ", ";
    List<String> zones = draft.spec.distributionPolicy().zones();
    if (!host.isIn(draft.spec.location()) || !(zones.isEmpty() || zones.contains(host.zone()))) {
      return refuse(name, subject + "is outside the pool's location or zones");
    }
    Optional<DesiredPool.Version> version =
        assignment.vacant().stream()
            .filter(vacant -> host.suits(vacant.revision(), draft.desired.namespace()))
            .findFirst();
    if (version.isEmpty()) {
      return refuse(name, subject + "does not match the template's hostSelector");
    }
    TemplateRevision revision = version.get().revision();
    Optional<String> risk =
        host.admitsRootDisk(revision)
            ? host.diskRisk(revision, MemberMachines.hostPolicy(draft.spec, name, config, null))
            : Optional.of("has no system disk that fits the template's rootDisk");
    if (risk.isPresent()) {
      return refuse(name, subject + risk.get());
    }
    if (!host.free() || !draft.freeHosts.take(host.ref())) {
      return refuse(name, subject + "is not free");
    }
    assignment.fill(version.get());
    PoolMember member = draft.add(name, version.get(), host.zone());
    member.namedHost = host.ref();
    return Optional.of(member);
  }

  private Optional<PoolMember> addAnywhere(String name) {

    for (DesiredPool.Version version : assignment.vacant()) {
      Optional<String> zone = draft.placement.take(version.revision());
      if (zone.isPresent()) {
        assignment.fill(version);
        return Optional.of(draft.add(name, version, zone.get()));
      }
    }
    return refuse(
        name,
        draft.freeHosts.whatIsMissing(
            assignment.vacant().get(0).revision(), draft.placement.allowed()));
  }

  /** Whether a free host has a disk that is named for a member which does not exist yet. */
  private boolean awaitsItsDisk(String name, PoolMemberConfig config) {
    return !draft.hasName(name)
        && config.preservedState().disks().values().stream()
            .flatMap(disk -> draft.freeHosts.withDisk(disk.source()).stream())
            .anyMatch(host -> host.free() && host.status().setAsideFor() == null);
  }

  private Optional<PoolMember> refuse(String name, String why) {
    draft.holdForHosts(
        PoolReason.NO_HOST_FOR_MEMBER.because("Member " + name + " cannot be made: " + why));
    return Optional.empty();
  }

  private void addOthers(int reserved) {
    if (lacking() <= reserved) {
      return;
    }
    Map<String, Integer> freedSoon = new HashMap<>();
    for (PoolMember member : draft.members()) {
      PoolHost host = draft.host(member);
      if (member.stage == PoolMember.Stage.LEAVING && host != null && !host.faulty()) {
        freedSoon.merge(member.zone, 1, Integer::sum);
      }
    }
    int leaving = freedSoon.values().stream().mapToInt(Integer::intValue).sum();
    int awaited = reserved + refillVacated(freedSoon);
    while (lacking() > awaited && draft.room() > 0) {
      if (!add(draft.placement::take)) {
        if (leaving == 0) {
          draft.holdForHosts(shortage(lacking() - reserved));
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
              revision ->
                  Optional.of(zone).filter(unused -> draft.freeHosts.take(revision, zone)))) {
        left.add(zone);
        awaited += freedSoon.merge(zone, -1, Integer::sum) >= 0 ? 1 : 0;
      }
    }
    draft.vacated.clear();
    draft.vacated.addAll(left);
    return awaited;
  }

  private boolean add(Function<TemplateRevision, Optional<String>> takeHost) {
    for (DesiredPool.Version version : assignment.vacant()) {
      Optional<String> zone = takeHost.apply(version.revision());
      if (zone.isPresent()) {
        assignment.fill(version);
        draft.add(version, zone.get());
        return true;
      }
    }
    return false;
  }

  private Obstacle shortage(int members) {
    TemplateRevision revision = assignment.vacant().get(0).revision();
    boolean elsewhere =
        draft.placement.zones().stream()
            .anyMatch(zone -> draft.freeHosts.count(revision, zone) > 0);
    String missing = draft.freeHosts.whatIsMissing(revision, draft.placement.allowed());
    Obstacle shortage =
        PoolReason.HOST_SHORTAGE.because(
            "%s of %s members cannot be made: %s"
                .formatted(members, draft.desired.size(), missing));
    return elsewhere
        ? shortage.withAdvice(
            "Add or free a host there. Other zones have some, which distributionPolicy.targetShape BALANCED would use.")
        : shortage;
  }
}
