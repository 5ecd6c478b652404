package dev.slipway.model.conformance;

import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcomes;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** An applier under test, with an independent view of its target. */
public interface Applier {
  /**
   * What really exists, read from the target and not from the applier. Each item has a version that
   * changes when it is written. Include items that the applier does not own.
   */
  Map<ApplyRef, String> observe();

  /** The items that it is asked to have now. */
  Collection<ApplyRef> plan();

  /**
   * Runs it until it has nothing more to do, and returns the results that it gave, oldest first.
   */
  List<Outcomes> converge();
}
