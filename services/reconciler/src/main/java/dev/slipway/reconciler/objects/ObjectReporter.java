package dev.slipway.reconciler.objects;

import static java.util.Objects.requireNonNull;

import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.diagnosis.WorkloadPods;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.watch.ClusterViews;
import dev.slipway.model.kinds.application.ApplicationStatus.HealthState;
import dev.slipway.model.preview.ObjectReport;
import dev.slipway.model.preview.ObjectReport.ObjectHealth;
import dev.slipway.reconciler.context.ApplicationClient;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.sync.ObjectStatus;
import dev.slipway.reconciler.sync.SyncSummary;
import dev.slipway.reconciler.sync.SyncTarget;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An Application's objects as its last run left them. Watches start a run whenever one changes, so
 * a report renders nothing, and reads only Pods and events.
 */
public final class ObjectReporter {
  private static final int OBJECTS_SHOWN = 200;
  private static final int OBJECTS_READ = 20;

  private record Judged(ObjectId id, HealthState health, @Nullable String message) {
    boolean hasDetails() {
      return !id.namespace().isEmpty()
          && health != HealthState.MISSING
          && (WorkloadPods.isWorkload(id) || health != HealthState.HEALTHY);
    }

    ObjectHealth bare(@Nullable String unread) {
      return new ObjectHealth(id.ref(), health, message, List.of(), 0, List.of(), unread);
    }
  }

  private final ApplicationClient client;
  private final List<ObjectStatus> statuses;
  private final Map<ObjectId, String> causes;

  /** Hooks and a canary's objects count while the cluster has them. */
  public ObjectReporter(SyncContext context, SyncTarget target, SyncSummary summary) {
    this.client = context.client;
    this.causes = summary.degraded().causes();
    this.statuses = new ArrayList<>(summary.applied().statuses());
    Stream.concat(target.plan().hooks().stream(), target.canary().stream())
        .filter(item -> context.inventory.find(item.id()) != null)
        .forEach(
            item ->
                context
                    .watchOf(item.manifest())
                    .flatMap(watch -> watch.find(item.id()))
                    .filter(live -> live.owner().is(context.owner))
                    .map(
                        live ->
                            new ObjectStatus(
                                item.id(), ObjectStatus.State.IN_SYNC, "", live.health()))
                    .ifPresent(statuses::add));
  }

  /** It may be called from any thread. */
  public ObjectReport report(ClusterViews threads) {
    List<Judged> shown =
        statuses.stream()
            .map(this::judge)
            .sorted(
                Comparator.comparing(Judged::health, Comparator.reverseOrder())
                    .thenComparing(object -> !WorkloadPods.isWorkload(object.id())))
            .limit(OBJECTS_SHOWN)
            .toList();
    List<Judged> read = shown.stream().filter(Judged::hasDetails).limit(OBJECTS_READ).toList();
    PodReports pods = new PodReports(client);
    Map<ObjectId, ObjectHealth> detailed = new ConcurrentHashMap<>();
    threads.sideBySide(read, object -> detailed.put(object.id(), withPods(object, pods)));
    String beyond = "Pods and events are read for the first " + OBJECTS_READ + " objects only";
    return new ObjectReport(
        shown.stream()
            .map(
                object ->
                    detailed.getOrDefault(
                        object.id(), object.bare(object.hasDetails() ? beyond : null)))
            .toList(),
        statuses.size() - shown.size(),
        null);
  }

  private static ObjectHealth withPods(Judged object, PodReports pods) {
    try {
      return pods.addTo(object.bare(null), object.id());
    } catch (ApiFailure failure) {
      return object.bare("its Pods cannot be read: " + failure.message());
    }
  }

  private Judged judge(ObjectStatus status) {
    ObjectId id = status.id();
    Health health = status.health();
    if (causes.containsKey(id)) {
      return new Judged(id, HealthState.DEGRADED, requireNonNull(causes.get(id)));
    }
    // Its Pods may show what only the Application that owns it knows to mask.
    if (health == null || status.state() == ObjectStatus.State.CONFLICT) {
      return new Judged(id, HealthState.MISSING, status.detail());
    }
    String own = health.healthy() ? null : client.secrets.masked(health).message();
    return new Judged(id, SyncSummary.healthOf(health), status.inSync() ? own : status.detail());
  }
}
