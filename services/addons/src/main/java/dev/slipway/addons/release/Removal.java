package dev.slipway.addons.release;

import dev.slipway.addons.graph.Step;
import java.util.Optional;

/** A step that takes away what is no longer wanted. */
public interface Removal extends Step {
  /** After {@link #advance}: its line in the plan that a person must approve, if it needs that. */
  Optional<String> toApprove();
}
