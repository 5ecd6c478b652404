package dev.slipway.addons.reconcile;

import dev.slipway.addons.context.AddonServices;
import dev.slipway.addons.context.AddonSetCache;
import dev.slipway.addons.context.ChartLoader;
import dev.slipway.addons.context.SecretReader;
import dev.slipway.addons.context.StepContext;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.hostkey.HostKeyScanner;
import dev.slipway.addons.plan.DesiredAddons;
import dev.slipway.addons.progress.AddonProgress;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.helm.run.Helm;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.watch.ClusterViews;
import dev.slipway.model.Action;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.addon.AddonSetStatus;
import dev.slipway.model.preview.Preview;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Reconciles AddonSets, and keeps their watches and caches between runs. */
public final class AddonReconciler implements AutoCloseable {
  private static final Duration UNREACHABLE_RECHECK = Duration.ofSeconds(3);

  private final AddonServices services;
  private final Map<ResourceKey, AddonSetCache> caches = new ConcurrentHashMap<>();

  public AddonReconciler(Helm helm, ManagementCluster management, boolean allowFiles) {
    this.services =
        new AddonServices(
            helm,
            new ChartLoader(helm, allowFiles),
            new HostKeyScanner(),
            management,
            new ClusterViews());
  }

  /**
   * Moves the set's releases on as far as it can without waiting. It also cleans up a deleted set.
   */
  public Report reconcile(
      Run<AddonSetSpec, AddonSetStatus, AddonProgress> run, ClusterAccess access) {
    DesiredAddons desired = DesiredAddons.read(run, run.metadata(), run.spec());
    AddonProgress progress = run.progress().orElseGet(AddonProgress::new);
    try {
      if (access instanceof ClusterAccess.Granted granted) {
        progress.useCluster(granted.clusterUid());
      }
      progress.trackAll(desired.plan());
      takeActions(run, progress);
      return access instanceof ClusterAccess.Denied denied
          ? withoutCluster(run, desired, progress, denied)
          : withCluster(run, desired, progress, (ClusterAccess.Granted) access);
    } finally {
      run.noteProgress(progress);
    }
  }

  /** What reconciling this spec would change. It only reads, and may be called during a run. */
  public List<Preview.Change> preview(
      DesiredAddons desired, ClusterAccess access, AddonProgress progress) {
    SecretReader secrets = SecretReader.of(services.management(), desired.metadata().namespace());
    return new AddonSetPreview(desired, progress, secrets, services).changes(access);
  }

  /** Stops the downloads and scans that are under way. */
  @Override
  public void close() {
    services.charts().close();
    services.scanner().close();
    services.views().close();
  }

  /** Ends the set's watches, downloads and renderings. A running helm is left to finish. */
  public void forget(ResourceKey key) {
    AddonSetCache cache = caches.remove(key);
    if (cache != null) {
      cache.release(services.views());
    }
  }

  private static void takeActions(Run<?, ?, ?> run, AddonProgress progress) {
    if (run.syncRequested()) {
      progress.syncPending = true;
      progress.resetRetries();
    }
    for (Action action : run.actions()) {
      if (action.verb() == Action.Verb.REGENERATE) {
        List<TrackedItem> generating =
            progress.items.stream().filter(TrackedItem::mayGenerate).toList();
        generating.forEach(tracked -> tracked.regenerate = true);
        if (generating.isEmpty()) {
          run.refuse(action, "none of its releases holds a value that its chart generates");
        }
      }
    }
  }

  private Report withCluster(
      Run<?, ?, AddonProgress> run,
      DesiredAddons desired,
      AddonProgress progress,
      ClusterAccess.Granted access) {
    AddonSetCache known = caches.get(run.key());
    if (known != null && !known.setUid.equals(run.metadata().uid())) {
      forget(run.key());
    }
    AddonSetCache cache =
        caches.computeIfAbsent(
            run.key(), key -> new AddonSetCache(run.metadata(), access.cluster()));
    try {
      StepContext context = new StepContext(run, desired, progress, access, cache, services);
      StepRunner steps = new StepRunner(context);
      Optional<HeldPlan> held = steps.advanceAll();
      FailureDiagnoses.update(context, steps.states());
      Report report =
          TalosChecks.addTo(
              AddonReports.of(desired, progress, steps.states()), desired, context.target());
      AddonResults.record(run, progress, steps.states());
      return held.map(report::holding).orElse(report).recheckAfter(context.finish());
    } catch (ApiFailure e) {
      ClusterAccess.Denied denied = ClusterAccess.Denied.of(e, desired.spec().clusterRef());
      return withoutCluster(run, desired, progress, denied).recheckAfter(UNREACHABLE_RECHECK);
    }
  }

  /** An unreachable cluster is never mistaken for one without releases. */
  private Report withoutCluster(
      Run<?, ?, ?> run,
      DesiredAddons desired,
      AddonProgress progress,
      ClusterAccess.Denied denied) {
    // New watches connect at once when the cluster is back, where the old ones would back off.
    forget(run.key());
    progress.items.removeAll(
        progress.unwanted(desired.plan()).stream()
            .filter(tracked -> !tracked.installed && tracked.leaving.isEmpty())
            .toList());
    Map<ApplyRef, StepState> states = new LinkedHashMap<>();
    Obstacle why = denied.obstacle();
    progress.items.forEach(
        tracked -> states.put(tracked.ref(), new StepState.Held(denied.cause(), why)));
    progress.diagnoses.clear();
    AddonSetStatus details = AddonReports.details(progress, states);
    AddonResults.record(run, progress, states);
    if (!desired.metadata().deleting()) {
      return denied.report("Pending").withDetails(details);
    }
    if (states.isEmpty()) {
      return Report.deleted().withDetails(details);
    }
    String advice =
        "Bring the cluster back, or leave the releases where they are: "
            + AddonReports.orphanCommand(desired);
    Obstacle stuck =
        why.withMessage("Its releases cannot be uninstalled. " + why.message()).withAdvice(advice);
    return new ClusterAccess.Denied(denied.cause(), stuck)
        .report(Status.DELETING)
        .withDetails(details);
  }
}
