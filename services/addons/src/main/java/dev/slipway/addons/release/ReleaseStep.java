package dev.slipway.addons.release;

import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.Revision;
import dev.slipway.helm.run.HelmCommand.Verb;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import java.util.List;
import java.util.Optional;

/**
 * Brings one release to what the spec says, from whatever state it is in, and waits for it to be
 * ready.
 */
public final class ReleaseStep extends GuardedStep {

  private final Recipe recipe;
  private final Release release;
  private final Deployer deployer;

  public ReleaseStep(Surroundings around, Note note, Recipe recipe) {
    super(around, note);
    this.recipe = recipe;
    this.release = recipe.release();
    this.deployer = new Deployer(around, note, release, operations);
  }

  @Override
  public List<ApplyRef> needs() {
    return note.needs;
  }

  @Override
  StepState act(Optional<StepState> blocked) {
    Operations.Observed observed = operations.observe();
    if (observed.busy().isPresent()) {
      return observed.busy().get();
    }
    History history = observed.history();
    Optional<StepState> obstacle =
        OtherChart.obstacle(release.chart(), note, history, operations.records());
    if (obstacle.isPresent()) {
      return obstacle.get();
    }
    Inputs inputs;
    try {
      Inputs read = Inputs.read(recipe, around.secrets());
      inputs = note.regenerate ? read.regenerated() : read;
    } catch (IllegalArgumentException e) {
      return Guard.lacks(around, "ValuesUnavailable", e, "valuesFrom");
    }
    around.hide(inputs.secrets(new History(List.of())));
    Note.Failure failure = note.failure;
    Recovery.Decision decision =
        Recovery.decide(
            history, failure != null && failure.verb() == Verb.ROLLBACK && failure.error() != null);
    Losses losses = new Losses(note, history, operations.records());
    // A rollback deletes what only the bad revision made. If that holds data, the way is forward.
    if (decision instanceof Recovery.RollBack back && losses.allowRollbackTo(back.to())) {
      return operations
          .tooSoon(Verb.ROLLBACK, inputs.digest())
          .orElseGet(() -> deployer.rollBack(back.to(), inputs, history));
    }
    if (decision instanceof Recovery.Whole whole) {
      if (note.mayHaveOrphans) {
        operations
            .records()
            .deleteOrphans(
                history,
                (object, live) ->
                    losses.lostWith(object, live).isEmpty()
                        || note.approvedLosses.contains(
                            UpgradePlan.lossOf(around.target(), note, object)),
                around::commit);
        note.mayHaveOrphans = false;
      }
      if (!note.regenerate && inputs.matches(history, note.deployed)) {
        return deployed(whole.latest(), inputs);
      }
    }
    Verb verb = decision instanceof Recovery.Install ? Verb.INSTALL : Verb.UPGRADE;
    return deployer.withChart(verb, inputs, history, blocked);
  }

  private StepState deployed(Revision latest, Inputs inputs) {
    Note.Deployed known = note.deployed;
    // The record of a large chart is unpacked only when it is new.
    String version =
        known != null && known.revisionUid().equals(latest.uid())
            ? known.version()
            : latest.chartVersion();
    note.deployed = new Note.Deployed(latest.uid(), inputs.digest(), inputs.source(), version);
    note.failure = null;
    note.approvedLosses = List.of();
    return ReleaseHealth.judge(around, note, release, latest, operations.records());
  }
}
