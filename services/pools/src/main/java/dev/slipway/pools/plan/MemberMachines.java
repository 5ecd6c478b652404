package dev.slipway.pools.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.PoolMemberConfig;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Renders a member as a Machine, and rebuilds members from Machines and hosts. */
public final class MemberMachines {
  private static final String REVISION_LABEL = "slipway.dev/revision";

  private MemberMachines() {}

  public static Map<String, String> labels(String pool, PoolMember member) {
    return Map.of(
        MachinePoolSpec.POOL_LABEL,
        pool,
        MachinePoolSpec.VERSION_LABEL,
        member.version,
        REVISION_LABEL,
        member.revision);
  }

  public static MachineSpec spec(
      String pool, MachinePoolSpec spec, PoolMember member, TemplateRevision revision) {
    PoolMemberConfig.State own =
        member.config == null ? PoolMemberConfig.State.NONE : member.config.preservedState();
    Map<String, String> labels = new TreeMap<>(revision.nodeMetadata().labels());
    labels.put(MachinePoolSpec.POOL_LABEL, pool);
    labels.put(MachinePoolSpec.VERSION_LABEL, member.version);
    if (!member.zone.isEmpty()) {
      labels.put(MachinePoolSpec.ZONE_LABEL, member.zone);
    }
    Map<String, String> annotations = new TreeMap<>(revision.nodeMetadata().metadata());
    annotations.putAll(own.metadata());
    List<JsonNode> patches = new ArrayList<>(revision.patches());
    for (Map.Entry<String, PoolMemberConfig.Disk> disk : new TreeMap<>(own.disks()).entrySet()) {
      if (disk.getValue().readOnly()) {
        patches.add(readOnlyMount(disk.getKey(), disk.getValue().source()));
      }
    }
    Integer drains = spec.targetPools().isEmpty() ? null : member.servesAfterDrains;
    return new MachineSpec(
        spec.clusterRef(),
        MachineSpec.Role.WORKER,
        member.namedHost,
        member.namedHost == null ? selector(spec, member, revision.selector()) : null,
        revision.rootDisk(),
        revision.config(),
        patches,
        false,
        new PoolMembership(
            revision.template(),
            revision.pins(),
            member.orders,
            member.ordered.takesDown(),
            labels,
            annotations,
            drains == null ? List.of() : spec.targetPools(),
            requireNonNullElse(drains, 0),
            hostPolicy(spec, member),
            member.askedToLeave,
            member.reimagesWithdrawn),
        revision.network(),
        null);
  }

  /**
   * Adopts Machines that the member list lacks or has older orders for, as after a restore of this
   * service's database. That changes nothing on them.
   */
  public static MemberList adopt(
      MemberList memberList, String pool, MachinePoolSpec poolSpec, List<Resource> machines) {
    Map<String, PoolMember> members = new LinkedHashMap<>();
    memberList.members().forEach(member -> members.put(member.name, member));
    Map<String, TemplateRevision> revisions = new HashMap<>(memberList.revisions());

    Set<String> proven = new HashSet<>(memberList.proven());
    int lastNumber = memberList.lastNumber();
    for (Resource machine : machines) {
      MachineSpec spec = Kinds.MACHINE.readSpec(machine.spec());
      PoolMembership membership = requireNonNull(spec.membership());
      PoolMember member = new PoolMember();
      member.name = machine.metadata().name();
      member.zone = membership.nodeLabels().getOrDefault(MachinePoolSpec.ZONE_LABEL, "");
      member.namedHost = spec.bareMetalHostRef();
      member.version = machine.metadata().labels().getOrDefault(MachinePoolSpec.VERSION_LABEL, "");
      member.revision = machine.metadata().labels().getOrDefault(REVISION_LABEL, "");
      member.config = poolSpec.statefulConfig().get(member.name);
      if (member.config == null && !membership.care().eraseDisks()) {
        member.config =
            keeping(
                membership.care().disks().stream()
                    .filter(disk -> !poolSpec.statefulDisks().containsKey(disk)));
      }
      member.orders = membership.orders();
      member.reimagesWithdrawn = membership.reimagesWithdrawn();
      member.ordered = membership.mayReboot() ? Disruption.RESTART : Disruption.REFRESH;
      member.orderedAt = machine.metadata().creationTimestamp();
      MachineStatus status =
          machine.observed() ? Kinds.MACHINE.readDetails(machine.status()) : MachineStatus.NONE;
      member.adoptedUp =
          status.nodeName() != null
              && requireNonNullElse(status.membership(), PoolMembership.Standing.NONE)
                  .done()
                  .equals(member.orders);
      member.servesAfterDrains =
          membership.targetPools().isEmpty() ? null : membership.healthyAfterDrains();
      revisions.computeIfAbsent(member.revision, id -> revisionOf(id, spec, membership));
      if (machine.ready()) {
        proven.add(member.revision);
      }
      members.put(member.name, member);
      lastNumber = Math.max(lastNumber, numberIn(member.name, pool).orElse(0));
    }
    return new MemberList(
        List.copyOf(members.values()), revisions, proven, lastNumber, memberList.vacated());
  }

  /** Whether the Machine has its member's latest orders, so that its status is about those. */
  public static boolean knowsOrdersOf(PoolMember member, PoolMembership stored) {
    return stored.orders().equals(member.orders);
  }

  /** Whether a Machine has no member, or has had orders that its member knows nothing of. */
  public static boolean isAheadOf(@Nullable PoolMember member, MachineSpec stored) {
    if (member == null) {
      return true;
    }
    PoolMembership.Orders orders = requireNonNull(stored.membership()).orders();
    return orders.updates() > member.orders.updates()
        || orders.restarts() > member.orders.restarts()
        || orders.reimages() > member.orders.reimages();
  }

  /**
   * A first member list, of the hosts that an orphaned pool of this name still holds. Their new
   * Machines take them over by name.
   *
   * @param hosts by the name of the claim that holds each
   */
  public static MemberList inherit(
      String pool,
      MachinePoolSpec spec,
      TemplateRevision revision,
      Map<String, PoolHost> hosts,
      Instant now) {
    List<PoolMember> members = new ArrayList<>();
    int lastNumber = 0;
    for (Map.Entry<String, PoolHost> held : new TreeMap<>(hosts).entrySet()) {
      Optional<Integer> number = numberIn(held.getKey(), pool);
      if (number.isPresent() || spec.statefulConfig().containsKey(held.getKey())) {
        members.add(memberOn(held.getKey(), held.getValue(), spec, revision, now));
        lastNumber = Math.max(lastNumber, number.orElse(0));
      }
    }
    return new MemberList(
        members, Map.of(revision.id(), revision), Set.of(), lastNumber, List.of());
  }

  /**
   * Grows a member list towards a size with the running hosts that are held under its next names.
   * Those were its members after the backup that it is from, and need no free host.
   *
   * @param hosts by the name of the claim that holds each
   */
  public static MemberList regain(
      MemberList memberList,
      int size,
      String pool,
      MachinePoolSpec spec,
      TemplateRevision revision,
      Map<String, PoolHost> hosts,
      Instant now) {
    List<PoolMember> members = new ArrayList<>(memberList.members());
    Map<String, TemplateRevision> revisions = new HashMap<>(memberList.revisions());
    int lastNumber = memberList.lastNumber();
    for (int lacking = size - memberList.size(); lacking > 0; lacking--) {
      String name = DesiredPool.prefixOf(pool) + (lastNumber + 1);
      PoolHost host = hosts.get(name);
      if (host == null || members.stream().anyMatch(member -> member.name.equals(name))) {
        break;
      }
      members.add(memberOn(name, host, spec, revision, now));
      revisions.putIfAbsent(revision.id(), revision);
      lastNumber++;
    }
    return new MemberList(
        members, revisions, memberList.proven(), lastNumber, memberList.vacated());
  }

  private static PoolMember memberOn(
      String name, PoolHost host, MachinePoolSpec spec, TemplateRevision revision, Instant now) {
    PoolMember member = new PoolMember();
    member.name = name;
    member.zone = host.zone();
    member.version = spec.defaultVersionName();
    member.revision = revision.id();
    member.config = spec.statefulConfig().get(name);
    member.orderedAt = now;
    return member;
  }

  /** A config that only protects these disks, for a member with no entry; null for no disks. */
  static @Nullable PoolMemberConfig keeping(Stream<String> sources) {
    Map<String, PoolMemberConfig.Disk> disks = new TreeMap<>();
    sources.forEach(source -> disks.put(source, new PoolMemberConfig.Disk(source, false, false)));
    return disks.isEmpty()
        ? null
        : new PoolMemberConfig(
            Disruption.NONE,
            Disruption.REPLACE,
            false,
            new PoolMemberConfig.State(disks, Map.of()));
  }

  static HostPolicy hostPolicy(MachinePoolSpec spec, PoolMember member) {
    String why =
        member.stage == PoolMember.Stage.ABANDONED
            ? "healing could not keep member " + member.name + " healthy on it"
            : null;
    return hostPolicy(spec, member.name, member.config, why);
  }

  /** A disk is protected as soon as the spec names it, ahead of the rest of its config. */
  static HostPolicy hostPolicy(
      MachinePoolSpec spec,
      String member,
      @Nullable PoolMemberConfig ordered,
      @Nullable String setAside) {
    if (!spec.stateful() && ordered == null && setAside == null) {
      return HostPolicy.NONE;
    }
    Map<String, Boolean> erased = new TreeMap<>(spec.statefulDisks());
    Stream.concat(Stream.ofNullable(ordered), Stream.ofNullable(spec.statefulConfig().get(member)))
        .flatMap(config -> config.preservedState().disks().values().stream())
        .forEach(disk -> erased.put(disk.source(), disk.deleteOnInstanceDeletion()));
    return new HostPolicy(
        List.copyOf(erased.keySet()), !erased.isEmpty() && !erased.containsValue(false), setAside);
  }

  /**
   * Whether the HostClaim has the member's current disk policy. The Machine must not be deleted
   * before, since the policy could then not be passed on.
   */
  static boolean claimHasDiskPolicy(
      MachinePoolSpec spec, PoolMember member, MemberObservation observed) {
    HostPolicy told = observed.standing().care();
    return told == null ? observed.host() == null : told.equals(hostPolicy(spec, member));
  }

  private static HostSelector selector(
      MachinePoolSpec spec, PoolMember member, HostSelector template) {
    Map<String, String> labels = new TreeMap<>(template.matchLabels());
    if (!member.zone.isEmpty()) {
      labels.put(MachinePoolSpec.ZONE_LABEL, member.zone);
    }
    if (spec.location() != null && !spec.location().equals(member.zone)) {
      labels.put(MachinePoolSpec.REGION_LABEL, spec.location());
    }
    return new HostSelector(
        labels,
        template.matchExpressions(),
        template.minCpus(),
        template.minMemory(),
        template.namespace());
  }

  /** Admission allows no character in a source that would need escaping here. */
  private static JsonNode readOnlyMount(String name, String source) {
    // Talos writes a WWN as naa.5000…, where Metal3 has 0x5000….
    String wwn = source.toLowerCase(Locale.ROOT).replaceFirst("^0x", "naa.");
    ObjectNode volume =
        Json.object()
            .put("apiVersion", "v1alpha1")
            .put("kind", "ExistingVolumeConfig")
            .put("name", name);
    volume
        .putObject("discovery")
        .putObject("volumeSelector")
        .put(
            "match",
            "(disk.serial == \"%s\" || disk.wwid == \"%s\") && volume.name in [\"xfs\", \"ext4\"]"
                .formatted(source, wwn));
    volume.putObject("mount").put("readOnly", true);
    return volume;
  }

  private static boolean isReadOnlyMount(JsonNode patch) {
    return patch.at("/discovery/volumeSelector/match").asText().startsWith("(disk.serial");
  }

  private static TemplateRevision revisionOf(
      String id, MachineSpec spec, PoolMembership membership) {
    return new TemplateRevision(
        id,
        membership.template(),
        requireNonNullElse(spec.hostSelector(), HostSelector.ANY),
        spec.rootDisk(),
        membership.pins(),
        false,
        "",
        requireNonNull(spec.talosConfig()),
        spec.extraPatches().stream().filter(patch -> !isReadOnlyMount(patch)).toList(),
        new MachinePoolSpec.AllInstances(membership.nodeLabels(), membership.nodeAnnotations()),
        spec.hostNetwork());
  }

  private static Optional<Integer> numberIn(String member, String pool) {
    String prefix = DesiredPool.prefixOf(pool);
    return Optional.of(member)
        .filter(name -> name.startsWith(prefix))
        .map(name -> name.substring(prefix.length()))
        .filter(rest -> rest.matches("[1-9]\\d{0,6}"))
        .map(Integer::valueOf);
  }
}
