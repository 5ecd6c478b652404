package dev.slipway.model.kinds.cluster;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Default;
import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.host.Image;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a pool asks of one of its Machines. Only the pools service writes it.
 *
 * @param pins take the place of the Cluster's own values
 * @param mayReboot whether the node may be rebooted for a change of its config or Talos, until it
 *     is Ready with these orders. If it may not and would have to be, the Machine says {@link
 *     #REBOOT_NOT_ALLOWED}, and the update is not done.
 * @param targetPools those that it is healthy enough to be in
 * @param healthyAfterDrains how often it had been drained when it was found so; after one more it
 *     stays out
 * @param askedToLeave the pool would delete it, and waits to hear that this loses no data unasked
 * @param reimagesWithdrawn orders for a new image up to this count need not be begun, since the
 *     member has recovered
 */
public record PoolMembership(
    String template,
    Pins pins,
    Orders orders,
    boolean mayReboot,
    Map<String, String> nodeLabels,
    Map<String, String> nodeAnnotations,
    List<String> targetPools,
    int healthyAfterDrains,
    HostPolicy care,
    @Default("false") boolean askedToLeave,
    @Default("0") int reimagesWithdrawn) {
  /** Followed by a target pool's name, it is the label of that pool's Nodes. */
  public static final String TARGET_POOL_LABEL = "target-pool.slipway.dev/";

  /** The reason of a Machine whose change needs a reboot that its pool has not allowed. */
  public static final String REBOOT_NOT_ALLOWED = "RebootNotAllowed";

  /** Whether a new image is still to be begun, after so many have been. */
  public boolean wantsReimage(int begun) {
    return orders.reimages() > Math.max(begun, reimagesWithdrawn);
  }

  /** The versions and Cluster-wide patches that a member keeps until its pool moves it on. */
  public record Pins(
      String talosVersion,
      String kubernetesVersion,
      Image talosImage,
      @Nullable String installerImage,
      List<JsonNode> strategicPatches) {
    public static Pins of(ClusterSpec cluster) {
      return new Pins(
          cluster.talosVersion(),
          cluster.kubernetesVersion(),
          cluster.talosImage(),
          cluster.installerImage(),
          cluster.strategicPatches());
    }

    /** These, with what the template sets itself. */
    public Pins overriddenBy(MachineTemplateSpec template) {
      return new Pins(
          requireNonNullElse(template.talosVersion(), talosVersion),
          kubernetesVersion,
          requireNonNullElse(template.talosImage(), talosImage),
          template.installerImage() != null ? template.installerImage() : installerImage,
          strategicPatches);
    }

    /** The image's schematic, if the installer follows it. */
    public Optional<String> followedSchematic() {
      return installerImage == null ? talosImage.schematic() : Optional.empty();
    }

    /** The Cluster as this member sees it. */
    public ClusterSpec over(ClusterSpec cluster) {
      return cluster
          .with()
          .talosVersion(talosVersion)
          .kubernetesVersion(kubernetesVersion)
          .talosImage(talosImage)
          .installerImage(installerImage)
          .strategicPatches(strategicPatches)
          .build();
    }
  }

  /**
   * How often each thing has been asked for. The status counts what is done, so no stale record can
   * pass for the answer to a newer order. Orders that pile up are carried out as one, and a first
   * or new image answers every restart.
   *
   * <p>A member whose Node is Ready waits for its cluster's turn and is drained, and its order is
   * done when it is back. One that is down needs neither, and its order is done once it has been
   * carried out, whether or not that helped.
   *
   * @param updates done when the node and its Node are as the spec asks
   * @param restarts through Talos if that answers, and else by a power cycle
   * @param reimages of the host that it has
   */
  @RecordBuilder
  public record Orders(int updates, int restarts, int reimages)
      implements PoolMembershipOrdersBuilder.With {
    public static final Orders NONE = new Orders(0, 0, 0);
    public static final Orders FIRST = new Orders(1, 0, 0);
  }

  /**
   * The Machine's answer.
   *
   * @param care what its HostClaim has been told; none before there is one
   * @param targetPools those that its Node is labelled with
   * @param drains how often it has left them to be drained
   * @param localVolumes how many PersistentVolumes have their data on its Node alone
   * @param mayLeave it is asked to leave, and its wipe would lose nothing or has been approved
   */
  @RecordBuilder
  public record Standing(
      Orders done,
      @Nullable HostPolicy care,
      List<String> targetPools,
      int drains,
      int localVolumes,
      boolean mayLeave)
      implements PoolMembershipStandingBuilder.With {
    public static final Standing NONE = new Standing(Orders.NONE, null, List.of(), 0, 0, false);

    public Standing drained() {
      return withTargetPools(List.of()).withDrains(drains + 1);
    }
  }
}
