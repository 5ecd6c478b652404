package dev.slipway.gateway.diff;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.slipway.common.kafka.PreviewChannel;
import dev.slipway.common.store.Store;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Desired;
import dev.slipway.model.Durations;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.preview.ObjectReport;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.preview.Question;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Asks the reconciler how an Application's objects, and their Pods, fare. */
@Singleton
public class ObjectReports {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  private final SpecStore specs;
  private final PreviewChannel previews;

  /** By uid, so that all who look at one Application share a question. */
  private final AsyncCache<String, ObjectReport> recent =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofSeconds(1)).buildAsync();

  ObjectReports(SpecStore specs, PreviewChannel previews) {
    this.specs = specs;
    this.previews = previews;
  }

  /**
   * Blocks for 5 s at most. Silence is a fault in the report.
   *
   * @throws Refusal unless the key is that of an Application that exists
   */
  public ObjectReport of(ResourceKey key) {
    if (!key.kind().equals(Kinds.APPLICATION.name())) {
      throw Refusal.badRequest("only an Application has objects, and this is a " + key.kind());
    }
    Desired stored = specs.transact(catalog -> catalog.require(key));
    return recent.get(stored.metadata().uid(), (uid, executor) -> ask(stored)).join();
  }

  private CompletableFuture<ObjectReport> ask(Desired application) {
    CompletableFuture<ObjectReport> answer = new CompletableFuture<>();
    Runnable hangUp =
        previews.ask(
            Store.sourceOf("gateway"),
            Question.aboutObjects(application, Instant.now().plus(TIMEOUT)),
            preview -> answer.complete(reportOf(preview)));
    String silence = "the reconciler did not answer within " + Durations.format(TIMEOUT);
    return answer
        .completeOnTimeout(ObjectReport.ofFault(silence), TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .whenComplete((report, failure) -> hangUp.run());
  }

  private static ObjectReport reportOf(Preview answer) {
    ObjectReport report = answer.objects();
    return report != null
        ? report
        : ObjectReport.ofFault(
            Objects.requireNonNullElse(answer.fault(), "the reconciler's answer has no objects"));
  }
}
