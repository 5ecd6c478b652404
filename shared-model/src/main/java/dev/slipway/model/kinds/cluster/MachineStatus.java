package dev.slipway.model.kinds.cluster;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.slipway.model.kinds.host.Address;
import dev.slipway.model.kinds.refs.ObjectRef;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How far a Machine has come.
 *
 * @param infrastructureReady its host is provisioned
 * @param bootstrapReady it has joined: etcd for a control plane, Kubernetes for a worker
 * @param talosAddress where its Talos API last answered
 * @param clusterGeneration the generation of the Cluster that this status has taken into account
 * @param controlPlaneVersion the Kubernetes of a control plane's API server
 * @param extensions its Node says that its Talos has system extensions
 * @param available the node works, whether or not it is up to date
 * @param pending what is next to be done to the running node
 * @param membership for a member of a pool
 */
@RecordBuilder
public record MachineStatus(
    boolean ready,
    boolean infrastructureReady,
    boolean bootstrapReady,
    @Nullable ObjectRef bootstrapDataSecretRef,
    @Nullable ObjectRef hostRef,
    @Nullable String nodeName,
    List<Address> addresses,
    @Nullable String talosAddress,
    long clusterGeneration,
    @Nullable String talosVersion,
    @Nullable String controlPlaneVersion,
    @Nullable String kubeletVersion,
    boolean extensions,
    boolean available,
    @Nullable Pending pending,
    PoolMembership.@Nullable Standing membership)
    implements MachineStatusBuilder.With {
  /** The key of the config in the Secret that {@code bootstrapDataSecretRef} names. */
  public static final String CONFIG_KEY = "userData";

  /** The reason of a Machine whose wipe waits for approval, since it would erase local volumes. */
  public static final String VOLUMES_AT_RISK = "VolumesAtRisk";

  /** The reason of a Machine whose wipe waits for approval, since its Node cannot be drained. */
  public static final String NODE_NOT_FOUND = "NodeNotFound";

  public static final MachineStatus NONE =
      new MachineStatus(
          false, false, false, null, null, null, List.of(), null, 0, null, null, null, false, false,
          null, null);

  /** What is done to running nodes, in the order in which a cluster goes through them. */
  public enum Step {
    REMOVAL,
    TALOS,
    CONTROL_PLANE,
    CONFIG,
    KUBELET,
    /** A pool has ordered a reboot. */
    RESTART,
    /** A pool has ordered a new image. */
    REIMAGE;

    @JsonValue
    public String wireName() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /**
   * A step that a node has yet to take or to finish.
   *
   * @param takesDown it stops a node that runs
   * @param ticket set while the Machine asks for its turn, or has it
   * @param halted the step was refused or has failed, which stops the cluster's other changes
   */
  public record Pending(Step step, boolean takesDown, @Nullable String ticket, boolean halted) {}
}
