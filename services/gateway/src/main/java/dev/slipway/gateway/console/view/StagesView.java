package dev.slipway.gateway.console.view;

import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.fleet.FleetStatus;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A Fleet's releases against its stages, and the clusters that lag. */
public record StagesView(
    List<FleetStatus.Stage> stages, List<Row> releases, CappedList<Lag> lagging) {
  /** A release, with a cell for each stage. */
  public record Row(
      FleetStatus.Release release, List<Cell> cells, @Nullable ActionButton rollback) {}

  /** The label is empty where the release has not reached the stage. */
  public record Cell(String label, BadgeColor color) {}

  /** A cluster that is not healthy on its stage's release. */
  public record Lag(String stage, FleetStatus.Member cluster, BadgeColor color) {}

  static StagesView of(Resource fleet, boolean mayRollBack) {
    FleetStatus status = Kinds.FLEET.readDetails(fleet.status());
    return new StagesView(
        status.stages(),
        status.releases().stream()
            .map(
                release ->
                    new Row(
                        release,
                        status.stages().stream()
                            .map(stage -> cell(release.verdicts().get(stage.name())))
                            .toList(),
                        mayRollBack && canGoBackTo(release, status)
                            ? ActionButton.rollback(fleet, String.valueOf(release.number()))
                            : null))
            .toList(),
        CappedList.of(
            status.stages().stream()
                .flatMap(
                    stage ->
                        stage.lagging().stream()
                            .map(
                                cluster ->
                                    new Lag(stage.name(), cluster, colorOf(cluster.state()))))
                .sorted(Comparator.comparing(Lag::color))
                .toList()));
  }

  /** It has passed every stage, and a cluster runs a later one. */
  private static boolean canGoBackTo(FleetStatus.Release release, FleetStatus fleet) {
    return release.failure() == null
        && fleet.stages().stream()
            .allMatch(stage -> release.verdicts().get(stage.name()) == FleetStatus.Verdict.PASSED)
        && fleet.stages().stream()
            .flatMap(stage -> stage.clusters().stream())
            .anyMatch(cluster -> cluster.release() != null && cluster.release() > release.number());
  }

  private static Cell cell(FleetStatus.@Nullable Verdict verdict) {
    if (verdict == null) {
      return new Cell("", BadgeColor.IDLE);
    }
    return new Cell(
        verdict.label(),
        switch (verdict) {
          case PASSED -> BadgeColor.GOOD;
          case FAILED -> BadgeColor.BAD;
          case HELD, AWAITING_APPROVAL -> BadgeColor.HELD;
          case UPDATING, VERIFYING, AWAITING_WINDOW -> BadgeColor.BUSY;
          case PENDING, SUPERSEDED -> BadgeColor.IDLE;
        });
  }

  private static BadgeColor colorOf(FleetStatus.MemberState state) {
    return switch (state) {
      case HEALTHY -> BadgeColor.GOOD;
      case FAILED, ABSENT -> BadgeColor.BAD;
      case HELD -> BadgeColor.HELD;
      case WAITING, UPDATING -> BadgeColor.BUSY;
    };
  }
}
