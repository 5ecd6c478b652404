package dev.slipway.reconciler;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.fleet.FleetSourceSpec;
import dev.slipway.model.kinds.fleet.FleetSourceStatus;
import dev.slipway.reconciler.render.SourcePoller;
import dev.slipway.reconciler.status.ApplicationPhases;
import dev.slipway.reconciler.status.SourceReason;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Polls a branch or a chart for a Fleet, and reports the revision that its next release freezes.
 */
@Singleton
public class FleetSourceController
    implements Controller<FleetSourceSpec, FleetSourceStatus, FleetSourceController.Progress> {
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(10);

  /** {@code generation} is the last that the server has answered for. */
  record Progress(@Nullable String revision, long generation) {}

  private final ApplicationController applications;
  private final Map<ResourceKey, SourcePoller> pollers = new ConcurrentHashMap<>();

  /** It shares the Applications' caches, so that they need not fetch what it has found. */
  FleetSourceController(ApplicationController applications) {
    this.applications = applications;
  }

  @Override
  public String service() {
    return ApplicationController.SERVICE;
  }

  @Override
  public Kind<FleetSourceSpec, FleetSourceStatus> kind() {
    return Kinds.FLEET_SOURCE;
  }

  @Override
  public Class<Progress> progressType() {
    return Progress.class;
  }

  @Override
  public Report reconcile(Run<FleetSourceSpec, FleetSourceStatus, Progress> run) {
    Progress progress = run.progress().orElse(new Progress(null, 0));
    long generation = run.metadata().generation();
    SourcePoller poller =
        pollers.computeIfAbsent(run.key(), key -> applications.sources().poll(key, run.waker()));
    SourcePoller.Answer answer =
        poller
            .read(run.spec(), progress.revision(), run.syncRequested(), AFTER_FAILURE)
            .orElse(null);
    if (answer == null) {
      Report fetching =
          Report.waiting(
              FleetSourceStatus.FETCHING,
              SourceReason.FETCHING.because("Waiting for " + run.spec().source().server()));
      // After a restart, what was known stands until the routine fetch ends.
      boolean routine = progress.generation() == generation && run.resource().ready();
      return (routine ? ready(progress) : fetching)
          .withDetails(new FleetSourceStatus(progress.revision()))
          .recheckAfter(poller.recheck());
    }
    Progress next = new Progress(answer.revision(), generation);
    run.noteProgress(next);
    return (answer.obstacle() == null
            ? ready(next)
            : Report.waiting(ApplicationPhases.FAILED, answer.obstacle()))
        .withDetails(new FleetSourceStatus(next.revision()))
        .recheckAfter(poller.recheck());
  }

  @Override
  public Report cleanUp(Run<FleetSourceSpec, FleetSourceStatus, Progress> run) {
    forget(run.key());
    return Report.deleted();
  }

  @Override
  public void forget(ResourceKey key) {
    Optional.ofNullable(pollers.remove(key)).ifPresent(SourcePoller::close);
  }

  private static Report ready(Progress progress) {
    return Report.ready("Ready", "The last change is " + progress.revision());
  }
}
