package dev.slipway.reconciler.sync;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.data.WriteLoss;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.reconciler.context.SyncContext;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Applies an object, or replaces it if an immutable field changes and its annotations allow that. A
 * replacement or a write that would destroy data waits for approval.
 */
final class ObjectReplacer {

  /** The message says what would be lost. */
  static final class NeedsApproval extends RuntimeException {
    private NeedsApproval(String why) {
      super(why);
    }
  }

  private final SyncContext context;
  private final List<String> held = new CopyOnWriteArrayList<>();

  ObjectReplacer(SyncContext context) {
    this.context = context;
  }

  /** The writes that wait for approval, each as a line of a held plan. */
  List<String> held() {
    return List.copyOf(held);
  }

  KubeApi.Applied applyOrReplace(DesiredObject wanted) {
    requireNothingLost(wanted);
    try {
      return context.writer.apply(wanted);
    } catch (ApiFailure refusal) {
      if (refusal.immutableFields().isEmpty()) {
        throw refusal;
      }
      ObjectNode old = context.writer.read(wanted).orElseThrow(() -> refusal);
      context.writer.requireReplaceable(wanted, old, refusal);
      LiveObject live = LiveObject.of(wanted.type(), old);
      String line = "replace " + wanted.id().ref().key();
      // Generated values are copied to the new object, so they are not lost.
      Optional<String> lost = context.lostWith(wanted.id(), live, false);
      if (lost.isPresent() && !live.deleting() && !context.inventory.tracker.isApproved(line)) {
        held.add(line);
        throw new NeedsApproval(
            String.join(", ", refusal.immutableFields())
                + " cannot be changed, and making it anew would remove "
                + lost.get());
      }
      context.run.checkOwnership();
      context.inventory.tracker.spendApproval(line);
      return context.writer.replace(wanted, old);
    }
  }

  private void requireNothingLost(DesiredObject wanted) {
    Optional<WriteLoss> loss = context.unapprovedLoss(wanted);
    if (loss.isPresent()) {
      held.add(loss.get().lineFor(wanted.id().ref().key()));
      throw new NeedsApproval(loss.get().asHold());
    }
  }
}
