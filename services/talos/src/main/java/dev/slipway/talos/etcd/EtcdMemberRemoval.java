package dev.slipway.talos.etcd;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.talos.api.EtcdMember;
import dev.slipway.talos.api.NodeService;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.MachineReason;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Removes one control plane from etcd. Each method returns what prevents that, if anything does.
 */
public final class EtcdMemberRemoval {
  /** The states of the etcd service in which a node may yet add itself as a member. */
  private static final Set<String> JOINING =
      Set.of("Initialized", "Waiting", "Preparing", "Starting", "Running");

  /** Talos retries every 10 seconds, and stops etcd before it answers. */
  private static final Duration LEAVE_TIMEOUT = Duration.ofMinutes(1);

  private final TalosNodes nodes;
  private final EtcdView view;
  private final ControlPlaneNode leaving;
  private final Optional<EtcdMember> member;
  private final boolean askedBefore;

  EtcdMemberRemoval(
      TalosNodes nodes, EtcdView view, ControlPlaneNode leaving, @Nullable Long recordedId) {
    this.nodes = nodes;
    this.view = view;
    this.leaving = leaving;
    this.askedBefore = recordedId != null;
    // A node that rebooted after it left has joined again, under a new id.
    this.member =
        view.members().stream()
            .filter(each -> recordedId != null && each.id() == recordedId)
            .findFirst()
            .or(() -> leaving.memberAmong(view.members()));
  }

  /**
   * Removes the member, unless etcd cannot spare it as it is now.
   *
   * @param controlPlanes all of them, with the one that leaves
   * @param recordedId the member that is on record as leaving
   */
  public static Optional<Obstacle> leave(
      TalosNodes nodes,
      List<ControlPlaneNode> controlPlanes,
      ControlPlaneNode leaving,
      @Nullable Long recordedId,
      ResultRecorder recorder) {
    return EtcdView.observe(nodes, controlPlanes)
        .map(view -> new EtcdMemberRemoval(nodes, view, leaving, recordedId).leave(recorder))
        .orElse(Optional.of(EtcdInspector.UNKNOWN));
  }

  @Nullable Long memberId() {
    return member.map(EtcdMember::id).orElse(null);
  }

  Optional<Obstacle> objection() {
    if (member.isEmpty()) {
      boolean joining =
          !askedBefore
              && Optional.ofNullable(view.answering().get(leaving))
                  .map(TalosNodes.Answered::etcd)
                  .map(NodeService::state)
                  .filter(JOINING::contains)
                  .isPresent();
      return joining
          ? Optional.of(
              MachineReason.JOINING_ETCD.because(
                  "The node is joining etcd, and would leave a dead member behind if it were wiped now"))
          : Optional.empty();
    }
    return QuorumCheck.objectionToRemoval(view.voters(), member.get().id());
  }

  private Optional<Obstacle> leave(ResultRecorder recorder) {
    view.members().stream()
        .filter(each -> view.ownerOf(each).isEmpty() && !member.equals(Optional.of(each)))
        .forEach(
            stray ->
                recorder.notAttempted(
                    item(stray), Outcome.Reason.FILTERED, "it belongs to no Machine, and is left"));
    Optional<Obstacle> objection = objection();
    if (objection.isPresent() || member.isEmpty()) {
      return objection;
    }
    EtcdMember own = member.get();

    try {
      recorder.pruned(item(own), recorder.attempt(item(own), () -> remove(own)));
      return Optional.empty();
    } catch (TalosException e) {
      return Optional.of(
          MachineReason.LEAVING_ETCD.because("Leaving etcd: " + ErrorMessages.describe(e)));
    }
  }

  // A healthy node leaves by itself, which also stops its etcd.
  private boolean remove(EtcdMember own) {
    Optional<String> self = view.healthyAt(leaving);
    String address =
        self.or(
                () ->
                    view.controlPlanes().stream()
                        .flatMap(peer -> view.healthyAt(peer).stream())
                        .findFirst())
            .orElseThrow();
    try (TalosClient node = nodes.connect(address, LEAVE_TIMEOUT)) {
      if (self.isPresent()) {
        node.leaveEtcd();
      } else {
        node.removeEtcdMember(own.id());
      }
    }
    return true;
  }

  private static ApplyRef item(EtcdMember member) {
    return ApplyRef.of("EtcdMember", "talos.dev", null, member.hexId());
  }
}
