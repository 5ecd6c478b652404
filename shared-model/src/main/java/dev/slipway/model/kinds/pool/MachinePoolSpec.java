package dev.slipway.model.kinds.pool;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.Json;
import dev.slipway.model.SetOnce;
import dev.slipway.model.kinds.refs.InCluster;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A group of worker Machines that Slipway sizes, places, updates and heals.
 *
 * @param clusterRef the Cluster that the members join
 * @param description a note for people
 * @param location the value of a host's region or zone label
 * @param instanceTemplate the MachineTemplate that members are made of
 * @param defaultVersionName the name of the version that {@code instanceTemplate} stands for
 * @param targetSize the number of members; left out with no autoscaler, the pool keeps the size
 *     that it has
 * @param versions members of other templates, by the version's name
 * @param namedPorts port numbers by name, for the health check
 * @param targetPools groups that healthy members join, by a label on their Node
 * @param statefulDisks by device name, whether the disk is erased when its member leaves for good
 * @param statefulConfig what single members have of their own, by member name
 */
public record MachinePoolSpec(
    @SetOnce String clusterRef,
    @Nullable String description,
    @SetOnce @Nullable String location,
    String instanceTemplate,
    @Default("\"default\"") String defaultVersionName,
    @Nullable Integer targetSize,
    Map<String, Version> versions,
    @Nullable Promotion promotion,
    @Default("{}") AllInstances allInstancesConfig,
    @Default("{}") Distribution distributionPolicy,
    Map<String, Integer> namedPorts,
    @Nullable PoolHealthCheck healthCheck,
    @Nullable AutoHealing autoHealing,
    @Default("{}") PoolUpdatePolicy updatePolicy,
    List<String> targetPools,
    @Default("{}") WaitForInstances waitForInstances,
    Map<String, Boolean> statefulDisks,
    Map<String, PoolMemberConfig> statefulConfig,
    @Nullable PoolAutoscaler autoscaler)
    implements InCluster {
  public static final String POOL_LABEL = "slipway.dev/pool";
  public static final String VERSION_LABEL = "slipway.dev/version";
  public static final String ZONE_LABEL = "topology.kubernetes.io/zone";
  public static final String REGION_LABEL = "topology.kubernetes.io/region";

  private static final Pattern DEVICE = Pattern.compile("(/dev/)?[a-z][a-z0-9]{1,31}");
  private static final Pattern RESERVED_KEY = Pattern.compile("([^/]*\\.)?slipway\\.dev/.*");

  /**
   * Members of another template.
   *
   * @param instanceTemplate the MachineTemplate of these members
   * @param targetSize how many members run it
   */
  public record Version(String instanceTemplate, FixedOrPercent targetSize) {}

  /**
   * The PromotionPolicy by which a new {@code instanceTemplate} spreads.
   *
   * @param policyRef the policy's name
   */
  public record Promotion(String policyRef) {}

  /**
   * Each member's Node gets these labels, and the metadata as annotations.
   *
   * @param labels labels for each Node
   * @param metadata annotations for each Node
   */
  public record AllInstances(Map<String, String> labels, Map<String, String> metadata) {}

  /**
   * How members spread over zones. With no zones, over those that have fitting hosts.
   *
   * @param zones values of the hosts' label {@code topology.kubernetes.io/zone}
   */
  public record Distribution(@Default("\"EVEN\"") TargetShape targetShape, List<String> zones) {}

  /** The shapes of a spread. */
  public enum TargetShape {
    EVEN,
    BALANCED,
    ANY,
    ANY_SINGLE_ZONE
  }

  /**
   * When failing members are healed.
   *
   * @param healthCheck another MachinePool, whose health check this one shares
   * @param initialDelaySec how long a new member's failures are ignored
   * @param maxUnhealthy with more than these failing at once, none is healed
   */
  public record AutoHealing(
      @Nullable String healthCheck,
      @Default("300") int initialDelaySec,
      @Nullable FixedOrPercent maxUnhealthy) {}

  /**
   * What Ready means. When it is not enabled, that the members' Machines exist.
   *
   * @param enabled whether Ready waits for the members to work
   */
  public record WaitForInstances(
      @Default("false") boolean enabled, @Default("\"STABLE\"") Awaited status) {}

  /** What is waited for. */
  public enum Awaited {
    /** Every member is available, and none is being changed. */
    STABLE,
    /** Also, versions are reached and each member's own config is in effect. */
    UPDATED
  }

  public boolean stateful() {
    return !statefulDisks.isEmpty() || !statefulConfig.isEmpty();
  }

  /** Whether a member has a disk whose data must outlast it. */
  public boolean sparesDisksOf(String member) {
    PoolMemberConfig own = statefulConfig.get(member);
    return statefulDisks.containsValue(false)
        || (own != null
            && own.preservedState().disks().values().stream()
                .anyMatch(disk -> !disk.deleteOnInstanceDeletion()));
  }

  /** Whether a replaced member keeps its name and host. */
  public boolean recreates() {
    return updatePolicy.replacementMethod() == null
        ? stateful()
        : updatePolicy.replacementMethod() == PoolUpdatePolicy.Method.RECREATE;
  }

  /** Whether members are moved to even out the zones. */
  public boolean redistributes() {
    return distributionPolicy.targetShape() == TargetShape.EVEN
        && !stateful()
        && updatePolicy.regionalRedistributionType() != PoolUpdatePolicy.Redistribution.NONE;
  }

  /** The names of all its templates. */
  public List<String> templates() {
    return Stream.concat(
            Stream.of(instanceTemplate), versions.values().stream().map(Version::instanceTemplate))
        .distinct()
        .toList();
  }

  @Override
  public void check(Field spec) {
    Formats.name(clusterRef, spec.at("clusterRef"));
    Formats.name(instanceTemplate, spec.at("instanceTemplate"));
    Formats.description(description, spec.at("description"));
    spec.at("targetSize").within(targetSize, 0, FixedOrPercent.MOST_MEMBERS);
    spec.at("targetSize")
        .require(
            targetSize == null || autoscaler == null,
            "must be left out when there is an autoscaler");
    checkVersions(spec);
    checkPlacement(spec);
    checkNodeMarks(spec);
    checkHealth(spec);
    updatePolicy.check(this, spec.at("updatePolicy"));
    checkState(spec);
    if (autoscaler != null) {
      autoscaler.check(spec.at("autoscaler"));
    }
  }

  /** The keys of a Node's labels or annotations. */
  static void checkOwnKeys(Map<String, String> entries, Field field) {
    entries
        .keySet()
        .forEach(
            key ->
                field
                    .at(key)
                    .require(
                        !RESERVED_KEY.matcher(key).matches(),
                        "is under slipway.dev, which is Slipway's own"));
  }

  static void checkAnnotations(Map<String, String> entries, Field field) {
    Formats.keys(entries, field);
    checkOwnKeys(entries, field);
    field.require(Json.bytes(entries).length <= 64 * 1024, "must be at most 64 KiB");
  }

  private void checkVersions(Field spec) {
    Formats.name(defaultVersionName, spec.at("defaultVersionName"));
    int percents = 0;
    for (Map.Entry<String, Version> entry : versions.entrySet()) {
      Field version = spec.at("versions").at(entry.getKey());
      Formats.name(entry.getKey(), version);
      version.require(
          !entry.getKey().equals(defaultVersionName), "is the name of the default version");
      Formats.name(entry.getValue().instanceTemplate(), version.at("instanceTemplate"));
      FixedOrPercent size = entry.getValue().targetSize();
      size.check(version.at("targetSize"));
      percents += requireNonNullElse(size.percent(), 0);
    }
    spec.at("versions").require(versions.size() <= 32, "must have at most 32 entries");
    spec.at("versions").require(percents <= 100, "have percents that add up to more than 100");
    if (promotion != null) {
      Formats.name(promotion.policyRef(), spec.at("promotion").at("policyRef"));
      spec.at("promotion")
          .require(
              updatePolicy.type() == PoolUpdatePolicy.Type.PROACTIVE,
              "needs updatePolicy.type PROACTIVE");
    }
  }

  private void checkPlacement(Field spec) {
    if (location != null) {
      Formats.labelValue(location, spec.at("location"));
    }
    Field zones = spec.at("distributionPolicy").at("zones");
    zones.each(distributionPolicy.zones(), Formats::labelValue);
    zones.require(
        Set.copyOf(distributionPolicy.zones()).size() == distributionPolicy.zones().size(),
        "names a zone twice");
  }

  private void checkNodeMarks(Field spec) {
    Field all = spec.at("allInstancesConfig");
    Formats.labels(allInstancesConfig.labels(), all.at("labels"));
    checkOwnKeys(allInstancesConfig.labels(), all.at("labels"));
    all.at("labels")
        .at(ZONE_LABEL)
        .require(
            !allInstancesConfig.labels().containsKey(ZONE_LABEL),
            "comes from each member's host; use distributionPolicy.zones");
    checkAnnotations(allInstancesConfig.metadata(), all.at("metadata"));
    spec.at("targetPools").each(targetPools, Formats::namespace);
  }

  private void checkHealth(Field spec) {
    namedPorts.forEach(
        (name, port) -> {
          Formats.namespace(name, spec.at("namedPorts").at(name));
          spec.at("namedPorts").at(name).within(port, 1, 65535);
        });
    if (healthCheck != null) {
      healthCheck.check(namedPorts, spec.at("healthCheck"));
    }
    if (autoHealing != null) {
      Field healing = spec.at("autoHealing");
      healing.at("initialDelaySec").within(autoHealing.initialDelaySec(), 0, 3600);
      if (autoHealing.healthCheck() != null) {
        Formats.name(autoHealing.healthCheck(), healing.at("healthCheck"));
        healing
            .at("healthCheck")
            .require(
                healthCheck == null,
                "names another pool whose check is shared; leave it out to heal by spec.healthCheck");
      }
      if (autoHealing.maxUnhealthy() != null) {
        autoHealing.maxUnhealthy().check(healing.at("maxUnhealthy"));
      }
    }
  }

  private void checkState(Field spec) {
    spec.at("autoscaler")
        .require(autoscaler == null || !stateful(), "is not allowed in a stateful pool");
    Field disks = spec.at("statefulDisks");
    statefulDisks
        .keySet()
        .forEach(
            name ->
                disks
                    .at(name)
                    .require(
                        DEVICE.matcher(name).matches(),
                        "must be a device name, such as sdb or /dev/nvme1n1"));
    disks.require(Set.copyOf(statefulDisks.values()).size() <= 1, PoolMemberConfig.MIXED_RULES);
    Set<String> sources = new HashSet<>();
    statefulConfig.forEach(
        (name, config) -> config.check(name, this, sources, spec.at("statefulConfig").at(name)));
  }
}
