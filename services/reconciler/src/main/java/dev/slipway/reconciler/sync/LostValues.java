package dev.slipway.reconciler.sync;

import dev.slipway.helm.generated.GeneratedValues;
import dev.slipway.model.Excerpts;
import dev.slipway.model.HeldPlan;
import dev.slipway.reconciler.manifest.Hook.Phase;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.run.Pass;
import dev.slipway.reconciler.state.Journal;
import dev.slipway.reconciler.status.Obstacle;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Holds a sync that would make up a key in place of one that the cluster has lost. A database would
 * not know the new password.
 */
final class LostValues {
  private LostValues() {}

  /** Empty if nothing is lost, or all of it may be made anew. */
  static Optional<HeldPlan> hold(Pass pass, Plan plan, String rendering) {
    Journal journal = pass.inventory.journal;
    List<String> lost =
        plan.all().stream()
            .filter(item -> !item.caveats().lost().isEmpty() && wouldReplace(pass, item))
            .flatMap(item -> item.caveats().lost().stream())
            .toList();
    List<String> lines = lost.stream().map(GeneratedValues::makeAnew).toList();
    // An approval lasts until the value is there, and does not cover its next loss.
    journal.spendApprovals(
        line -> line.startsWith(GeneratedValues.makeAnew("")) && !lines.contains(line));
    if (lines.stream().allMatch(journal::isApproved)) {
      return Optional.empty();
    }
    HeldPlan held =
        HeldPlan.of("The cluster has lost the generated key " + Excerpts.list(lost, 3), lines)
            // The chassis keeps an approval until the Application is Ready, which may be after the
            // next loss.
            .boundTo(
                List.of(
                    rendering,
                    journal.renderings.notices(),
                    journal.renderings.installation().renewal()));
    if (!pass.context.approved(held)) {
      pass.holdLostValues();
      return Optional.of(held);
    }
    journal.approve(lines);
    journal.renderings.notice(lost.stream().map(GeneratedValues::madeAnew).toList());
    return Optional.empty();
  }

  static Obstacle obstacle(String application, HeldPlan held) {
    return new Obstacle(
        "GeneratedValueLost",
        held.summary(),
        ("Put it back, as from a backup: a new one would not open what the old one did. To make it"
                + " anew, run: slipway approve application %1$s. To make all generated values anew,"
                + " run: slipway sync application %1$s --regenerate")
            .formatted(application));
  }

  /** Another cluster of the same name has lost nothing, and a hook is written only when due. */
  private static boolean wouldReplace(Pass pass, Plan.Item item) {
    Journal journal = pass.inventory.journal;
    Owned owned = pass.inventory.find(item.id());
    return owned != null
        && owned.wasWritten()
        && (item.manifest().hook() == null
            || Stream.of(Phase.PRE_SYNC, Phase.POST_SYNC)
                .anyMatch(
                    phase ->
                        item.isDue(phase, journal.renderings.occasion())
                            && journal.hook(item.id(), phase).isEmpty()));
  }
}
