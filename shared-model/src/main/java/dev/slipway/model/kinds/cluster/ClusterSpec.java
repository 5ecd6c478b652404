package dev.slipway.model.kinds.cluster;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.CountOrShare;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.SetOnce;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.network.HostNetwork;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Talos cluster. Its Machines name it in their {@code clusterRef}.
 *
 * @param talosVersion the Talos that nodes run; {@code v1.12} takes any patch release
 * @param kubernetesVersion one that this Talos supports, such as {@code v1.34.3}
 * @param talosImage what hosts are imaged with. A Cluster with a {@code secretsRef} needs it only
 *     for Machines that are not {@code existing}.
 * @param installerImage what installs and upgrades Talos; without a tag it follows {@code
 *     talosVersion}, and left out it follows the schematic of {@code talosImage}
 * @param strategicPatches patches in Talos' own format for every node, applied before the {@code
 *     strategicPatches} of its role or Machine
 * @param controlPlaneConfig how the control planes' machine config is made
 * @param workerConfig how the workers' machine config is made
 * @param deletionProtection while it is on, neither the Cluster nor its last control plane can be
 *     deleted
 * @param maxUnavailableWorkers how many workers of all pools may be down at once for changes: a
 *     number, or a share such as {@code 25%}
 * @param hostNetwork the nodes' links and addresses; left out, DHCP on every NIC
 * @param values for the placeholders of Fleets, in place of theirs
 * @param versionsFrom lets a Fleet raise {@code talosVersion} and {@code kubernetesVersion}. An
 *     apply then lowers neither.
 * @param maintenance left out, a release, a reboot or an upgrade may start at any time
 * @param tenants other namespaces whose Applications may deploy here
 */
@RecordBuilder
public record ClusterSpec(
    Endpoint controlPlaneEndpoint,
    String talosVersion,
    String kubernetesVersion,
    @JsonInclude(JsonInclude.Include.ALWAYS) @Default("{\"url\": \"\", \"checksum\": \"\"}")
        Image talosImage,
    @Nullable String installerImage,
    @Default("{}") Network clusterNetwork,
    List<JsonNode> strategicPatches,
    @Default("{}") TalosConfig controlPlaneConfig,
    @Default("{}") TalosConfig workerConfig,
    @SetOnce @Nullable SecretsRef secretsRef,
    @Nullable EtcdBackup etcdBackup,
    @Default("true") boolean deletionProtection,
    @Nullable JsonNode maxUnavailableWorkers,
    @Nullable HostNetwork hostNetwork,
    @Nullable ObjectNode values,
    @Nullable VersionsFrom versionsFrom,
    @Nullable MaintenanceSchedule maintenance,
    List<Tenant> tenants)
    implements SelectableCluster, ClusterSpecBuilder.With {
  static final Pattern TALOS_VERSION = Pattern.compile("v\\d{1,4}\\.\\d{1,4}(\\.\\d{1,4})?");
  private static final Pattern KUBERNETES_VERSION =
      Pattern.compile("v\\d{1,4}\\.\\d{1,4}\\.\\d{1,4}");

  /**
   * Who may raise the versions.
   *
   * @param fleetRef a Fleet of the same namespace
   */
  public record VersionsFrom(String fleetRef) {}

  /**
   * Where the Kubernetes API answers.
   *
   * @param host the name or address of your VIP or load balancer
   * @param port its port
   * @param vip the control planes hold {@code host} themselves, on their first link
   */
  public record Endpoint(String host, @Default("6443") int port, @Nullable Boolean vip) {
    void check(Field endpoint) {
      Formats.host(host, endpoint.at("host"));
      endpoint.at("port").require(port >= 1 && port <= 65535, "must be from 1 to 65535");
      endpoint
          .at("host")
          .require(
              virtualIp().isEmpty() || Formats.isAddress(host),
              "must be an IP address to be a VIP");
    }

    /** The address that the control planes share, if they do. */
    public Optional<String> virtualIp() {
      return vip != null && vip ? Optional.of(host) : Optional.empty();
    }

    public String url() {
      return "https://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
  }

  /**
   * A Secret in the Cluster's namespace that holds what {@code talosctl gen secrets} wrote.
   *
   * @param name the Secret's name
   */
  public record SecretsRef(String name) {}

  /**
   * The cluster's address ranges and DNS domain.
   *
   * @param dnsDomain the domain of Services' names
   * @param podSubnets the ranges of Pods' addresses, in CIDR form
   * @param serviceSubnets the ranges of Services' addresses, in CIDR form
   */
  public record Network(
      @Default("\"cluster.local\"") String dnsDomain,
      @Default("[\"10.244.0.0/16\"]") List<String> podSubnets,
      @Default("[\"10.96.0.0/12\"]") List<String> serviceSubnets) {
    void check(Field network) {
      Formats.objectName(dnsDomain, network.at("dnsDomain"));
      subnets(podSubnets, network.at("podSubnets"));
      subnets(serviceSubnets, network.at("serviceSubnets"));
    }

    private static void subnets(List<String> subnets, Field field) {
      field.require(!subnets.isEmpty() && subnets.size() <= 4, "must have 1 to 4 entries");
      field.each(subnets, Formats::cidr);
    }
  }

  @Override
  public void check(Field spec) {
    controlPlaneEndpoint.check(spec.at("controlPlaneEndpoint"));
    Tenant.check(tenants, spec.at("tenants"));
    checkVersions(talosVersion, kubernetesVersion, spec);
    if (talosImage.leftOut()) {
      spec.at("talosImage").require(secretsRef != null, "is required");
    } else {
      talosImage.check(spec.at("talosImage"));
    }
    if (installerImage != null) {
      InstallerImages.check(installerImage, talosVersion, spec.at("installerImage"));
    }
    if (secretsRef != null) {
      Formats.objectName(secretsRef.name(), spec.at("secretsRef").at("name"));
    }
    if (etcdBackup != null) {
      etcdBackup.check(spec.at("etcdBackup"));
    }
    CountOrShare.check(maxUnavailableWorkers, 1, spec.at("maxUnavailableWorkers"));
    if (versionsFrom != null) {
      Formats.name(versionsFrom.fleetRef(), spec.at("versionsFrom").at("fleetRef"));
    }
    if (maintenance != null) {
      maintenance.check(spec.at("maintenance"));
    }
    if (hostNetwork != null) {
      hostNetwork.check(false, spec.at("hostNetwork"));
    }
    clusterNetwork.check(spec.at("clusterNetwork"));
    spec.at("strategicPatches").each(strategicPatches, TalosConfig::checkStrategic);
    controlPlaneConfig.check(MachineSpec.Role.CONTROLPLANE, spec.at("controlPlaneConfig"));
    workerConfig.check(MachineSpec.Role.WORKER, spec.at("workerConfig"));
  }

  /** How many of so many workers may be down at once. A share rounds down, but not to 0. */
  public int unavailableWorkers(int workers) {
    return Math.max(1, CountOrShare.of(maxUnavailableWorkers, workers).orElse(workers));
  }

  /** A version that is left out passes. */
  public static void checkVersions(
      @Nullable String talos, @Nullable String kubernetes, Field spec) {
    boolean talosFits = talos != null && TALOS_VERSION.matcher(talos).matches();
    boolean kubernetesFits = kubernetes != null && KUBERNETES_VERSION.matcher(kubernetes).matches();
    spec.at("talosVersion").require(talos == null || talosFits, "must look like v1.12 or v1.12.6");
    spec.at("kubernetesVersion")
        .require(kubernetes == null || kubernetesFits, "must look like v1.34.3");
    if (talos != null && talosFits) {
      TalosRelease.check(talos, kubernetesFits ? kubernetes : null, spec);
    }
  }

  public boolean followsVersionsOf(String fleet) {
    return versionsFrom != null && versionsFrom.fleetRef().equals(fleet);
  }

  /** With each of these versions that is above its own. */
  public ClusterSpec atLeast(@Nullable String talos, @Nullable String kubernetes) {
    return withTalosVersion(ReleaseVersion.later(talosVersion, talos))
        .withKubernetesVersion(ReleaseVersion.later(kubernetesVersion, kubernetes));
  }

  /** The image that installs {@code talosVersion}, with its tag or digest. */
  public String installer() {
    return InstallerImages.reference(installerImage, talosVersion, talosImage);
  }
}
