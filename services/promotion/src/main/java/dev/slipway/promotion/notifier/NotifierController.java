package dev.slipway.promotion.notifier;

import dev.slipway.common.config.PublicUrl;
import dev.slipway.common.config.ServiceConfig;
import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.notifier.NotifierSpec;
import dev.slipway.model.kinds.notifier.NotifierStatus;
import dev.slipway.promotion.notify.WebhookSender;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Tells each Notifier's receivers what happens in its namespace. */
@Singleton
public class NotifierController
    implements Controller<NotifierSpec, NotifierStatus, NotifierProgress> {
  private final ResourceFeed feed;
  private final WebhookSender sender;
  private final Optional<PublicUrl> console;
  private final InstantSource clock;
  private final Map<ResourceKey, NotifierReconciler> notifiers = new ConcurrentHashMap<>();

  @Inject
  NotifierController(ResourceCache cache, WebhookSender sender, ServiceConfig config) {
    this(new CachedResourceFeed(cache), sender, config.publicUrl(), InstantSource.system());
  }

  NotifierController(
      ResourceFeed feed, WebhookSender sender, Optional<PublicUrl> console, InstantSource clock) {
    this.feed = feed;
    this.sender = sender;
    this.console = console;
    this.clock = clock;
  }

  @Override
  public String service() {
    return "promotion";
  }

  @Override
  public Kind<NotifierSpec, NotifierStatus> kind() {
    return Kinds.NOTIFIER;
  }

  @Override
  public Class<NotifierProgress> progressType() {
    return NotifierProgress.class;
  }

  /** Only their details matter to a Notifier. Of the other kinds, the conditions do. */
  @Override
  public List<Kind<?, ?>> reads() {
    return List.of(Kinds.APPLICATION, Kinds.ROLLOUT);
  }

  @Override
  public List<Kind<?, ?>> awaits() {
    return Kinds.ALL;
  }

  @Override
  public Report reconcile(Run<NotifierSpec, NotifierStatus, NotifierProgress> run) {
    NotifierReconciler notifier = notifiers.get(run.key());
    if (notifier == null || notifier.generation() != run.metadata().generation()) {
      NotifierProgress told =
          notifier == null ? run.progress().orElse(NotifierProgress.NONE) : notifier.close();
      notifier = new NotifierReconciler(run, told, feed, sender, console);
      notifiers.put(run.key(), notifier);
    }
    try {
      return notifier.reconcile(run, clock.instant());
    } catch (RuntimeException e) {
      // It may have taken changes that it has not looked at. The next run starts from the database.
      forget(run.key());
      throw e;
    }
  }

  @Override
  public Report cleanUp(Run<NotifierSpec, NotifierStatus, NotifierProgress> run) {
    forget(run.key());
    return Report.deleted();
  }

  @Override
  public void forget(ResourceKey key) {
    Optional.ofNullable(notifiers.remove(key)).ifPresent(NotifierReconciler::close);
    sender.forget(key);
  }
}
