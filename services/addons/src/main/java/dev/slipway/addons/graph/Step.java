package dev.slipway.addons.graph;

import dev.slipway.model.apply.ApplyRef;
import java.util.List;
import java.util.Optional;

/**
 * One piece of an AddonSet's work. It never waits: it moves on as far as it can, and says where it
 * stands.
 */
public interface Step {
  /** Its name in the graph and in the apply result. */
  ApplyRef ref();

  /** The steps that must be done before this one changes anything. */
  List<ApplyRef> needs();

  /**
   * Observes, and acts if there is cause.
   *
   * @param blocked present while a step that it needs is not done: the state to answer with in
   *     place of starting a change. A step with nothing to change is judged on its own.
   */
  StepState advance(Optional<StepState> blocked);
}
