package dev.slipway.addons.objects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.release.Departure;
import dev.slipway.addons.release.Guard;
import dev.slipway.addons.release.Note;
import dev.slipway.addons.release.Removal;
import dev.slipway.addons.release.Surroundings;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Deletes an object that is no longer wanted, if this set made it. */
public final class ObjectRemoval implements Removal {
  private static final Duration TIME_TO_GO = Duration.ofMinutes(10);

  private final Surroundings around;
  private final Note note;
  private final ObjectName object;
  private final List<ApplyRef> needs;
  private final Optional<String> wantedBy;
  private boolean needsApproval;

  /**
   * Does nothing yet.
   *
   * @param wantedBy another AddonSet that lists the object
   */
  public ObjectRemoval(
      Surroundings around,
      Note note,
      ObjectName object,
      List<ApplyRef> needs,
      Optional<String> wantedBy) {
    this.around = around;
    this.note = note;
    this.object = object;
    this.needs = needs;
    this.wantedBy = wantedBy;
  }

  @Override
  public ApplyRef ref() {
    return note.ref();
  }

  @Override
  public List<ApplyRef> needs() {
    return needs;
  }

  @Override
  public Optional<String> toApprove() {
    return needsApproval
        ? Optional.of("delete the " + object.kind() + " " + ref().name())
        : Optional.empty();
  }

  @Override
  public StepState advance(Optional<StepState> blocked) {
    return Guard.run(around, () -> act(blocked));
  }

  private StepState act(Optional<StepState> blocked) {
    JsonNode live = around.target().read(object).orElse(null);
    if (live == null) {
      return gone();
    }
    note.installed = ManifestStep.madeBy(around.setUid(), live);
    if (!note.installed || wantedBy.isPresent()) {
      String why =
          "it is left in place, because "
              + wantedBy
                  .map(set -> "the AddonSet " + set + " lists it")
                  .orElse(
                      object.kind().equals("Namespace")
                          ? "a namespace is never deleted"
                          : "this set did not make it");
      return new StepState.Done(
          Outcome.NotAttempted.of(ref(), Outcome.Reason.FILTERED, why), "Left", why);
    }
    needsApproval =
        !note.approved
            && (SyncOption.KEEP.isIn(live)
                || around.target().data().lostWith(live, false).isPresent());
    if (needsApproval) {
      return new StepState.Held(
          Outcome.Reason.FILTERED,
          "AwaitingApproval",
          "it holds data or others depend on it, so it is deleted only after approval",
          "To delete it, run `slipway approve " + around.setArgument() + "`.");
    }
    if (blocked.isPresent()) {
      return blocked.get();
    }
    note.uninstalled = true;
    around.commit();
    around.target().delete(object, live);
    note.leaving = List.of(object);
    return Departure.awaited(around, note, TIME_TO_GO).orElseGet(this::gone);
  }

  private StepState gone() {
    return new StepState.Done(Outcome.Pruned.of(ref(), note.uninstalled), "Deleted", "it is gone");
  }
}
