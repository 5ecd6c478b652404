package dev.slipway.addons.release;

import dev.slipway.addons.graph.Step;
import dev.slipway.addons.graph.StepState;
import dev.slipway.model.apply.ApplyRef;
import java.util.Optional;

/** A step on one release. */
abstract class GuardedStep implements Step {

  final Surroundings around;
  final Note note;
  final Operations operations;

  GuardedStep(Surroundings around, Note note) {
    this.around = around;
    this.note = note;
    this.operations = new Operations(around, note);
  }

  abstract StepState act(Optional<StepState> blocked);

  @Override
  public ApplyRef ref() {
    return note.ref();
  }

  @Override
  public StepState advance(Optional<StepState> blocked) {
    return Guard.run(around, () -> act(blocked));
  }
}
