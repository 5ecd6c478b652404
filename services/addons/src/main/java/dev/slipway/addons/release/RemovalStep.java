package dev.slipway.addons.release;

import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.History;
import dev.slipway.helm.run.HelmCommand;
import dev.slipway.helm.run.HelmCommand.Verb;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Uninstalls a release that is no longer wanted, if this set installed it. */
public final class RemovalStep extends GuardedStep implements Removal {
  private static final String INPUTS = "removal";

  private final List<ApplyRef> needs;
  private final Optional<String> wantedBy;
  private @Nullable String foundations;

  /**
   * Does nothing yet.
   *
   * @param wantedBy another AddonSet that lists the release
   */
  public RemovalStep(
      Surroundings around, Note note, List<ApplyRef> needs, Optional<String> wantedBy) {
    super(around, note);
    this.needs = needs;
    this.wantedBy = wantedBy;
  }

  @Override
  public List<ApplyRef> needs() {
    return needs;
  }

  @Override
  public Optional<String> toApprove() {
    return Optional.ofNullable(foundations)
        .map(held -> "uninstall " + ref().name() + ", which holds " + held);
  }

  @Override
  StepState act(Optional<StepState> blocked) {
    Operations.Observed observed = operations.observe();
    History history = observed.history();
    if (note.busy()) {
      return observed.busy().orElseThrow();
    }
    if (!history.exists()) {
      return Departure.awaited(around, note, note.timeout)
          .orElseGet(
              () ->
                  new StepState.Done(
                      Outcome.Pruned.of(ref(), note.uninstalled), "Uninstalled", "it is gone"));
    }
    if (!note.installed || wantedBy.isPresent()) {
      String why =
          "it is left in place, because "
              + wantedBy
                  .map(set -> "the AddonSet " + set + " lists it")
                  .orElse("this set did not install it");
      return new StepState.Done(
          Outcome.NotAttempted.of(ref(), Outcome.Reason.FILTERED, why), "Left", why);
    }
    if (observed.busy().isPresent()) {
      return observed.busy().get();
    }
    foundations =
        note.approved
            ? null
            : new Losses(note, history, operations.records()).ofUninstall().orElse(null);
    if (foundations != null) {
      return new StepState.Held(
          Outcome.Reason.FILTERED,
          "AwaitingApproval",
          "it holds " + foundations + ", so it is uninstalled only after approval",
          "To uninstall it, run `slipway approve " + around.setArgument() + "`.");
    }
    return blocked
        .or(() -> operations.tooSoon(Verb.UNINSTALL, INPUTS))
        .orElseGet(() -> uninstall(history));
  }

  private StepState uninstall(History history) {
    // Helm deletes only the latest revision's objects, and then the history that lists the others.
    operations.records().deleteOrphans(history, (object, live) -> true, around::commit);
    note.uninstalled = true;
    note.leaving =
        history.possiblyLive().stream()
            .flatMap(revision -> revision.objects().stream())
            .distinct()
            .toList();
    HelmCommand command =
        new HelmCommand(
            Verb.UNINSTALL,
            note.namespace,
            note.name,
            note.timeout,
            List.of(),
            List.of(),
            null,
            null);
    return operations.start(command, history, false, INPUTS, "", Inputs.valuesIn(history));
  }
}
