package dev.slipway.reconciler.sync;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.health.CelHealth;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.model.kinds.application.HealthCheck;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.run.Pass;
import dev.slipway.reconciler.state.Inventory.Judged;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Judges objects by {@code spec.healthChecks}. Watches are shared and keep no bodies, so each
 * version of such an object is read once more; and so no user's expression runs on an event loop.
 */
final class CustomHealth {

  private record Subject(ObjectId id, ResourceType type, HealthCheck check, long version) {}

  private final Map<ObjectId, Judged> judged;

  CustomHealth(Map<ObjectId, Judged> judged) {
    this.judged = judged;
  }

  /** Replaces the built-in verdict on each live object of the wave that has a check. */
  void judge(Pass pass, Plan.Wave wave, Map<ObjectId, Standing> standings) {
    for (HealthCheck check : pass.context.spec().healthChecks()) {
      List<Subject> subjects =
          Stream.concat(wave.foundations().stream(), wave.rest().stream())
              .filter(item -> item.id().kind().equals(check.kind()))
              .filter(item -> item.id().group().equals(check.group()))
              .flatMap(item -> subject(pass, item, check).stream())
              .toList();
      Map<ObjectId, Health> unread = new ConcurrentHashMap<>();
      pass.callEach(
          subjects.stream().filter(subject -> known(subject).isEmpty()).toList(),
          subject -> {
            JsonNode object = pass.view.api().get(subject.type().path(subject.id()));
            judged.put(
                subject.id(), new Judged(check, subject.version(), CelHealth.of(check, object)));
          },
          (subject, failure) ->
              unread.put(
                  subject.id(),
                  new Health(
                      Health.State.PROGRESSING,
                      "it cannot be read as " + check.apiVersion() + ": " + failure.message())));
      for (Subject subject : subjects) {
        Health health = known(subject).orElseGet(() -> requireNonNull(unread.get(subject.id())));
        standings.computeIfPresent(subject.id(), (id, standing) -> with(standing, health));
      }
    }
  }

  private Optional<Health> known(Subject subject) {
    return Optional.ofNullable(judged.get(subject.id()))
        .filter(last -> last.version() == subject.version() && last.check().equals(subject.check()))
        .map(Judged::health);
  }

  private static Optional<Subject> subject(Pass pass, Plan.Item item, HealthCheck check) {
    if (!(pass.kinds.of(item.manifest().apiVersion(), check.kind())
        instanceof Subscriptions.Watched kind)) {
      return Optional.empty();
    }
    // Before the look, so that no change falls between the two.
    kind.watch().followEveryChange(pass.owner);
    ResourceType declared = kind.watch().type();
    ResourceType checked =
        new ResourceType(
            check.apiVersion(), check.kind(), declared.plural(), declared.namespaced());
    return kind.watch()
        .find(item.id())
        .map(live -> new Subject(item.id(), checked, check, live.version()));
  }

  private static Standing with(Standing standing, Health health) {
    String detail =
        standing.state() == Standing.State.IN_SYNC ? health.message() : standing.detail();
    return new Standing(standing.id(), standing.state(), detail, health);
  }
}
