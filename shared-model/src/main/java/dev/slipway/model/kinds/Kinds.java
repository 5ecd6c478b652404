package dev.slipway.model.kinds;

import dev.slipway.model.Kind;
import dev.slipway.model.Kind.Author;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.addon.AddonSetStatus;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.ExternalClusterSpec;
import dev.slipway.model.kinds.cluster.ExternalClusterStatus;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.cluster.MachineTemplateStatus;
import dev.slipway.model.kinds.fleet.FleetSourceSpec;
import dev.slipway.model.kinds.fleet.FleetSourceStatus;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.fleet.FleetStatus;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.host.HostSpec;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.kinds.network.AddressPoolSpec;
import dev.slipway.model.kinds.network.AddressPoolStatus;
import dev.slipway.model.kinds.notifier.NotifierSpec;
import dev.slipway.model.kinds.notifier.NotifierStatus;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicyStatus;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import java.util.List;
import java.util.Optional;

/** Every kind. */
public final class Kinds {
  public static final Kind<HostSpec, HostStatus> HOST =
      new Kind<>("Host", "hosts", Author.SLIPWAY, HostSpec.class, HostStatus.class);
  public static final Kind<HostClaimSpec, HostClaimStatus> HOST_CLAIM =
      new Kind<>(
          "HostClaim", "hostclaims", Author.SLIPWAY, HostClaimSpec.class, HostClaimStatus.class);
  public static final Kind<AddressPoolSpec, AddressPoolStatus> ADDRESS_POOL =
      new Kind<>(
          "AddressPool",
          "addresspools",
          Author.USER,
          AddressPoolSpec.class,
          AddressPoolStatus.class);
  public static final Kind<ClusterSpec, ClusterStatus> CLUSTER =
      new Kind<>("Cluster", "clusters", Author.USER, ClusterSpec.class, ClusterStatus.class);
  public static final Kind<MachineSpec, MachineStatus> MACHINE =
      new Kind<>("Machine", "machines", Author.USER, MachineSpec.class, MachineStatus.class);
  public static final Kind<MachineTemplateSpec, MachineTemplateStatus> MACHINE_TEMPLATE =
      new Kind<>(
          "MachineTemplate",
          "machinetemplates",
          Author.USER,
          MachineTemplateSpec.class,
          MachineTemplateStatus.class);
  public static final Kind<MachinePoolSpec, MachinePoolStatus> MACHINE_POOL =
      new Kind<>(
          "MachinePool",
          "machinepools",
          Author.USER,
          MachinePoolSpec.class,
          MachinePoolStatus.class);
  public static final Kind<ExternalClusterSpec, ExternalClusterStatus> EXTERNAL_CLUSTER =
      new Kind<>(
          "ExternalCluster",
          "externalclusters",
          Author.USER,
          ExternalClusterSpec.class,
          ExternalClusterStatus.class);
  public static final Kind<AddonSetSpec, AddonSetStatus> ADDON_SET =
      new Kind<>("AddonSet", "addonsets", Author.USER, AddonSetSpec.class, AddonSetStatus.class);
  public static final Kind<ApplicationSpec, ApplicationStatus> APPLICATION =
      new Kind<>(
          "Application",
          "applications",
          Author.USER,
          ApplicationSpec.class,
          ApplicationStatus.class);

  public static final Kind<PromotionPolicySpec, PromotionPolicyStatus> PROMOTION_POLICY =
      new Kind<>(
          "PromotionPolicy",
          "promotionpolicies",
          Author.USER,
          PromotionPolicySpec.class,
          PromotionPolicyStatus.class);
  public static final Kind<RolloutSpec, RolloutStatus> ROLLOUT =
      new Kind<>("Rollout", "rollouts", Author.SLIPWAY, RolloutSpec.class, RolloutStatus.class);

  public static final Kind<FleetSpec, FleetStatus> FLEET =
      new Kind<>("Fleet", "fleets", Author.USER, FleetSpec.class, FleetStatus.class);
  public static final Kind<FleetSourceSpec, FleetSourceStatus> FLEET_SOURCE =
      new Kind<>(
          "FleetSource",
          "fleetsources",
          Author.SLIPWAY,
          FleetSourceSpec.class,
          FleetSourceStatus.class);

  public static final Kind<NotifierSpec, NotifierStatus> NOTIFIER =
      new Kind<>("Notifier", "notifiers", Author.USER, NotifierSpec.class, NotifierStatus.class);

  public static final List<Kind<?, ?>> ALL =
      List.of(
          HOST,
          HOST_CLAIM,
          ADDRESS_POOL,
          CLUSTER,
          MACHINE,
          MACHINE_TEMPLATE,
          MACHINE_POOL,
          EXTERNAL_CLUSTER,
          ADDON_SET,
          APPLICATION,
          PROMOTION_POLICY,
          ROLLOUT,
          FLEET,
          FLEET_SOURCE,
          NOTIFIER);

  public static final List<Kind<?, ?>> WRITTEN_BY_USERS =
      ALL.stream().filter(kind -> kind.author() == Author.USER).toList();

  private Kinds() {}

  /** By its exact name, as in a document. */
  public static Optional<Kind<?, ?>> named(String name) {
    return ALL.stream().filter(kind -> kind.name().equals(name)).findFirst();
  }

  /** As a person types it: in any case, singular or plural. */
  public static Optional<Kind<?, ?>> typed(String word) {
    return ALL.stream()
        .filter(kind -> kind.name().equalsIgnoreCase(word) || kind.plural().equalsIgnoreCase(word))
        .findFirst();
  }

  public static List<String> names() {
    return ALL.stream().map(Kind::name).toList();
  }
}
