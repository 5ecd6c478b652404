package dev.slipway.reconciler.sync;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.health.CelHealth;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.watch.KindWatch;
import dev.slipway.model.kinds.application.HealthCheck;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.state.Inventory.CachedHealth;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Evaluates {@code spec.healthChecks}. Watches keep no object bodies, so each new version of an
 * object is read once. That also keeps users' expressions off the event loop.
 */
record CustomHealthChecks(Map<ObjectId, CachedHealth> healthCache) {

  private record Subject(ObjectId id, ResourceType type, HealthCheck check, long version) {}

  /** Replaces the built-in health of each live object of the wave that has a check. */
  void evaluate(SyncContext context, SyncPlan.Wave wave, Map<ObjectId, ObjectStatus> statuses) {
    for (HealthCheck check : context.run.spec().healthChecks()) {
      List<Subject> subjects =
          wave.all()
              .filter(item -> item.id().kind().equals(check.kind()))
              .filter(item -> item.id().group().equals(check.group()))
              .flatMap(item -> subject(context, item, check).stream())
              .toList();
      Map<ObjectId, Health> unread = new ConcurrentHashMap<>();
      context.callEach(
          subjects.stream().filter(subject -> known(subject).isEmpty()).toList(),
          subject -> {
            JsonNode object = context.view.api().get(subject.type().path(subject.id()));
            healthCache.put(
                subject.id(),
                new CachedHealth(check, subject.version(), CelHealth.of(check, object)));
          },
          (subject, failure) ->
              unread.put(
                  subject.id(),
                  new Health(
                      Health.State.PROGRESSING,
                      "it cannot be read as " + check.apiVersion() + ": " + failure.message())));
      for (Subject subject : subjects) {
        Health health = known(subject).orElseGet(() -> requireNonNull(unread.get(subject.id())));
        statuses.computeIfPresent(subject.id(), (id, status) -> with(status, health));
      }
    }
  }

  private Optional<Health> known(Subject subject) {
    return Optional.ofNullable(healthCache.get(subject.id()))
        .filter(last -> last.version() == subject.version() && last.check().equals(subject.check()))
        .map(CachedHealth::health);
  }

  private static Optional<Subject> subject(
      SyncContext context, SyncPlan.Item item, HealthCheck check) {
    KindWatch watch = context.watchOf(item.manifest()).orElse(null);
    if (watch == null) {
      return Optional.empty();
    }
    // Subscribe before reading, so that no change is missed in between.
    watch.followEveryChange(context.owner);
    ResourceType declared = watch.type();
    ResourceType checked =
        new ResourceType(
            check.apiVersion(), check.kind(), declared.plural(), declared.namespaced());
    return watch
        .find(item.id())
        .map(live -> new Subject(item.id(), checked, check, live.version()));
  }

  private static ObjectStatus with(ObjectStatus status, Health health) {
    String detail =
        status.state() == ObjectStatus.State.IN_SYNC ? health.message() : status.detail();
    return new ObjectStatus(status.id(), status.state(), detail, health);
  }
}
