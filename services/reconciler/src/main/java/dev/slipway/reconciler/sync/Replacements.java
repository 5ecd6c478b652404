package dev.slipway.reconciler.sync;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.data.WriteLoss;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.reconciler.run.Pass;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Makes an object anew if it asks for that and there is no other way. That waits if it holds data,
 * as does a write that loses some.
 */
final class Replacements {

  /** The message says what would be lost. */
  static final class NeedsApproval extends RuntimeException {
    private NeedsApproval(String why) {
      super(why);
    }
  }

  private final Pass pass;
  private final List<String> held = new CopyOnWriteArrayList<>();

  Replacements(Pass pass) {
    this.pass = pass;
  }

  /** Those that wait for approval, each as a line of a held plan. */
  List<String> held() {
    return List.copyOf(held);
  }

  KubeApi.Applied applyOrReplace(DesiredObject wanted) {
    requireNothingLost(wanted);
    try {
      return pass.writer.apply(wanted);
    } catch (ApiFailure refusal) {
      if (refusal.immutableFields().isEmpty()) {
        throw refusal;
      }
      ObjectNode old = pass.writer.read(wanted).orElseThrow(() -> refusal);
      pass.writer.requireReplaceable(wanted, old, refusal);
      LiveObject live = LiveObject.of(wanted.type(), old);
      String line = "replace " + wanted.id().ref().key();
      // Generated values go into its successor, so they are not at stake.
      Optional<String> lost = pass.lostWith(wanted.id(), live, false);
      if (lost.isPresent() && !live.deleting() && !pass.inventory.journal.isApproved(line)) {
        held.add(line);
        throw new NeedsApproval(
            String.join(", ", refusal.immutableFields())
                + " cannot be changed, and making it anew would remove "
                + lost.get());
      }
      pass.context.checkOwnership();
      pass.inventory.journal.spendApproval(line);
      return pass.writer.replace(wanted, old);
    }
  }

  private void requireNothingLost(DesiredObject wanted) {
    Optional<WriteLoss> loss = pass.unapprovedLoss(wanted);
    if (loss.isPresent()) {
      held.add(loss.get().lineFor(wanted.id().ref().key()));
      throw new NeedsApproval(loss.get().asHold());
    }
  }
}
