package dev.slipway.addons.release;

import dev.slipway.addons.AddonReason;
import dev.slipway.addons.history.ReleaseHistory;
import dev.slipway.addons.history.ReleaseStorage;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.model.Obstacle;
import java.util.Optional;

/**
 * Guards against an upgrade to a different chart, which deletes the old chart's objects just as an
 * uninstall would.
 */
final class ChartChangeCheck {
  private ChartChangeCheck() {}

  /** Why the release must not switch to this chart; empty if it may, or uses it already. */
  static Optional<Obstacle> obstacle(
      String chart, TrackedItem tracked, ReleaseHistory history, ReleaseStorage storage) {
    // Checked first, so that the usual case unpacks no revision.
    if (!history.exists()
        || (tracked.deployed != null && tracked.deployed.source().endsWith(" " + chart))) {
      return Optional.empty();
    }
    String present = history.latest().orElseThrow().chart();
    if (present.equals(chart)
        || (tracked.installed && tracked.deployed == null && tracked.chartTried.equals(chart))) {
      return Optional.empty();
    }
    if (!tracked.installed) {
      String message =
          "a release of the chart " + present + " has this name, and this set did not install it";
      return Optional.of(AddonReason.NAME_TAKEN.because(message));
    }
    // Objects from a failed attempt at the new chart are not at risk.
    return new DataLossCheck(tracked, history, storage)
        .ofUninstall(revision -> !revision.chart().equals(chart))
        .map(
            held ->
                AddonReason.CHART_CHANGED.because(
                    "it holds %s of the chart %s, which an upgrade to %s would delete"
                        .formatted(held, present, chart)));
  }
}
