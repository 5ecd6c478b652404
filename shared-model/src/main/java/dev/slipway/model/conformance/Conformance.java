package dev.slipway.model.conformance;

import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcomes;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Takes an applier through steps, and audits each. It needs no test framework: a breach is an
 * {@link AssertionError}.
 *
 * <pre>{@code
 * Conformance.of(applier)
 *     .after("declaring two items", () -> source.put("a", "b"))
 *     .after("an edit behind its back", () -> target.edit("a"))
 *     .after("withdrawing one", () -> source.remove("b"));
 * }</pre>
 */
public final class Conformance {
  private final Applier applier;
  private final Set<ApplyRef> everPlanned = new HashSet<>();
  private final Set<ApplyRef> reportedUndone = new HashSet<>();
  private List<Outcomes> results = List.of();

  private Conformance(Applier applier) {
    this.applier = applier;
  }

  public static Conformance of(Applier applier) {
    return new Conformance(applier);
  }

  /**
   * Makes a change to the source or the target, has the applier converge, and audits that. A second
   * pass follows, which must write nothing.
   */
  public Conformance after(String step, Runnable change) {
    change.run();
    results = audited("after " + step);
    if (audited("on a second pass after " + step).stream().anyMatch(Outcomes::changedAnything)) {
      throw new AssertionError("The applier wrote again on a second pass after " + step);
    }
    return this;
  }

  /** The results of the last step's first pass, for a test's own assertions. */
  public List<Outcomes> results() {
    return results;
  }

  private List<Outcomes> audited(String when) {
    Map<ApplyRef, String> before = Map.copyOf(applier.observe());
    List<Outcomes> given = applier.converge();
    Collection<ApplyRef> plan = applier.plan();
    everPlanned.addAll(plan);
    List<String> breaches =
        new ResultAudit(plan, everPlanned, reportedUndone, before, applier.observe())
            .breaches(given);
    if (!breaches.isEmpty()) {
      throw new AssertionError(
          "The applier broke the contract " + when + ":\n  " + String.join("\n  ", breaches));
    }
    for (Outcomes result : given) {
      result.applied().forEach(item -> reportedUndone.remove(item.ref()));
      result.notAttempted().forEach(item -> reportedUndone.add(item.ref()));
      result.failed().forEach(item -> reportedUndone.add(item.ref()));
    }
    return given;
  }
}
