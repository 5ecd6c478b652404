package dev.slipway.gateway.console.view;

import dev.slipway.model.Digests;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.application.ApplicationStatus.HealthState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What only an Application's page has.
 *
 * @param diffVersion changes whenever the diff between the source and the cluster may have
 */
public record ApplicationView(List<Revision> history, String diffVersion) {

  /** One entry of the history. */
  public record Revision(
      String name,
      Instant syncedAt,
      String trigger,
      String health,
      BadgeColor color,
      boolean current,
      @Nullable ActionButton rollback) {}

  static ApplicationView of(Resource application, boolean mayRollBack) {
    ApplicationStatus status = Kinds.APPLICATION.readDetails(application.status());
    boolean keepsRevisions = application.spec().at("/source/inline").isEmpty();
    List<Revision> history = new ArrayList<>();
    // A revision that was rolled back to is listed twice, and gets one button.
    Set<String> listed = new HashSet<>();
    // A commit that changes no object gets no entry, so the newest one still runs.
    String running =
        status.sync() == ApplicationStatus.SyncState.SYNCED && !status.history().isEmpty()
            ? status.history().get(0).revision()
            : status.revision();
    for (ApplicationStatus.Synced synced : status.history()) {
      boolean newest = listed.add(synced.revision());
      boolean current = newest && synced.revision().equals(running);
      boolean offered = mayRollBack && keepsRevisions && newest && !current;
      history.add(
          revision(
              synced,
              current,
              offered ? ActionButton.rollback(application, synced.revision()) : null));
    }
    return new ApplicationView(history, diffVersionOf(application, status));
  }

  private static Revision revision(
      ApplicationStatus.Synced synced, boolean current, @Nullable ActionButton rollback) {
    Boolean healthy = synced.healthy();
    return new Revision(
        PageText.revision(synced.revision()),
        synced.syncedAt(),
        synced.trigger(),
        healthy == null ? "Not known" : healthy ? "Healthy" : "Not healthy",
        healthy == null ? BadgeColor.IDLE : healthy ? BadgeColor.GOOD : BadgeColor.BAD,
        current,
        rollback);
  }

  /**
   * A commit that waits, as for a manual sync, shows only in a condition's message. While Pods
   * start or fail the messages change all the time, so they do not count: each diff renders the
   * source.
   */
  private static String diffVersionOf(Resource application, ApplicationStatus details) {
    Status status = application.status();
    ApplicationStatus.Promotion promotion = details.promotion();
    boolean settling =
        details.health() == HealthState.PROGRESSING || details.health() == HealthState.DEGRADED;
    List<String> conditions =
        status.conditions().stream()
            .map(each -> each.reason() + (settling ? "" : each.message()))
            .toList();
    return Digests.of(
            Stream.of(
                    application.metadata().generation(),
                    details.revision(),
                    details.sync(),
                    promotion == null ? null : promotion.revision(),
                    status.lastResultId(),
                    conditions)
                .map(String::valueOf)
                .toList())
        .substring(0, 16);
  }
}
