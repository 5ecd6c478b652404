package dev.slipway.addons.release;

import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.ReleaseRecords;
import dev.slipway.model.apply.Outcome;
import java.util.Optional;

/** An upgrade to another chart deletes the objects of the first, just as an uninstall would. */
final class OtherChart {
  private OtherChart() {}

  /** Why the release must not become one of this chart; empty if it may, or is one already. */
  static Optional<StepState> obstacle(
      String chart, Note note, History history, ReleaseRecords records) {
    // Asked first, so that a sound release has no record unpacked.
    if (!history.exists()
        || (note.deployed != null && note.deployed.source().endsWith(" " + chart))) {
      return Optional.empty();
    }
    String present = history.latest().orElseThrow().chart();
    if (present.equals(chart)
        || (note.installed && note.deployed == null && note.chartTried.equals(chart))) {
      return Optional.empty();
    }
    if (!note.installed) {
      return Optional.of(
          new StepState.Held(
              Outcome.Reason.FILTERED,
              "NameTaken",
              "a release of the chart "
                  + present
                  + " has this name, and this set did not install it",
              "Choose another name, or uninstall that release."));
    }
    // What a failed attempt at the new chart holds is not at stake.
    return new Losses(note, history, records)
        .ofUninstall(revision -> !revision.chart().equals(chart))
        .map(
            held ->
                new StepState.Held(
                    Outcome.Reason.FILTERED,
                    "ChartChanged",
                    "it holds "
                        + held
                        + " of the chart "
                        + present
                        + ", which an upgrade to "
                        + chart
                        + " would delete",
                    "Set chart back, or give the release another name. The old one is then uninstalled after approval."));
  }
}
