package dev.slipway.promotion.notifier;

import static java.util.Comparator.naturalOrder;

import dev.slipway.common.config.PublicUrl;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.notifier.NotifierSpec;
import dev.slipway.model.kinds.notifier.NotifierSpec.CommitStatusTarget;
import dev.slipway.model.kinds.notifier.NotifierStatus;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import dev.slipway.promotion.notify.WebhookQueue;
import dev.slipway.promotion.notify.WebhookSender;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one generation of one Notifier, and keeps its state between runs. It reads its namespace
 * once. After that a run looks only at what has changed, and mostly stores nothing.
 */
final class NotifierReconciler {
  private final ResourceKey key;
  private final NotifierSpec spec;
  private final long generation;
  private final ResourceFeed feed;
  private final WebhookSender sender;
  private final Optional<PublicUrl> console;
  private final NotifierLedger ledger;
  private final NotifierSecrets secrets;
  private final NamespaceWatch watch;
  private final ChangeTracker tracker;
  private final @Nullable MessagePoster messages;
  private @Nullable CommitStatusPoster statuses;
  private NotifierProgress stored;
  private Instant nextCheckpoint = Instant.MIN;
  private boolean scanned;

  NotifierReconciler(
      Run<NotifierSpec, NotifierStatus, NotifierProgress> firstRun,
      NotifierProgress stored,
      ResourceFeed feed,
      WebhookSender sender,
      Optional<PublicUrl> console) {
    this.key = firstRun.key();
    this.spec = firstRun.spec();
    this.generation = firstRun.metadata().generation();
    this.stored = stored;
    this.feed = feed;
    this.sender = sender;
    this.console = console;
    this.ledger = new NotifierLedger(stored, spec, generation);
    this.secrets = new NotifierSecrets(key.namespace(), spec, sender);
    this.tracker = new ChangeTracker(spec, ledger);
    Webhook webhook = spec.webhook();
    this.messages =
        webhook == null
            ? null
            : new MessagePoster(key, webhook, stored.queue(), tracker, ledger, sender);
    this.watch = new NamespaceWatch(feed, key, spec.kinds(), firstRun.waker());
  }

  long generation() {
    return generation;
  }

  /** Ends the watch. Returns all that was told, stored or not. */
  NotifierProgress close() {
    watch.close();
    return ledger.checkpoint(queue());
  }

  Report reconcile(Run<NotifierSpec, NotifierStatus, NotifierProgress> run, Instant now) {
    boolean edited = secrets.check(run.syncRequested(), trouble().isPresent(), now);
    boolean newServer = useCommitServer();
    if (edited || run.syncRequested()) {
      Optional.ofNullable(messages).ifPresent(poster -> poster.retryNow(now));
      Optional.ofNullable(statuses).ifPresent(poster -> poster.retryNow(now));
    }
    watch.takeChanged().forEach(changed -> observe(changed, now));
    if (!scanned || newServer) {
      watch.all().forEach(each -> observe(each, now));
      scanned = true;
    }
    tracker.takeOverdue(now).forEach(overdue -> observe(overdue, now));
    if (messages != null) {
      messages.deliver(run.waker(), now);
    }
    if (statuses != null) {
      statuses.deliver(application -> observe(application, now), run.waker(), now);
    }
    if (!queue().equals(stored.queue()) || (ledger.changed() && !now.isBefore(nextCheckpoint))) {
      stored = ledger.checkpoint(queue());
      nextCheckpoint = now.plus(ledger.pauseBetweenWrites());
      run.noteProgress(stored);
    }
    return report(now);
  }

  /** Returns whether the Secret names another server than before. */
  private boolean useCommitServer() {
    CommitStatusTarget target = spec.commitStatus();
    CommitStatusApi api = secrets.commitStatusApi().orElse(null);
    if (target == null || api == null || (statuses != null && statuses.uses(api))) {
      return false;
    }
    if (statuses != null) {
      // The old server's answer to a post in flight must not count for the new one.
      sender.forget(key);
    }
    statuses = new CommitStatusPoster(key, target, api, ledger, sender);
    return true;
  }

  private void observe(ResourceKey changed, Instant now) {
    Resource resource = feed.find(changed).orElse(null);
    if (resource == null && !feed.deleted(changed)) {
      return;
    }
    CommitStatusPoster poster = changed.kind().equals(Kinds.APPLICATION.name()) ? statuses : null;
    if (resource == null
        || resource.status().phase().equals(Status.DELETED)
        || !selects(resource)) {
      tracker.drop(changed);
      if (poster != null) {
        poster.drop(changed);
      }
      return;
    }
    ResourceFacts facts = ResourceFacts.of(resource, console);
    if (messages != null) {
      tracker.observe(facts, !scanned && stored.generation() != generation, now);
    }
    if (poster != null) {
      poster.observe(facts);
    }
  }

  private boolean selects(Resource resource) {
    return spec.selector() == null || spec.selector().matches(resource.metadata().labels());
  }

  private WebhookQueue<Notification> queue() {
    return messages == null ? WebhookQueue.empty() : messages.queue();
  }

  private Optional<Obstacle> trouble() {
    return secrets
        .trouble()
        .or(
            () ->
                Optional.ofNullable(queue().trouble())
                    .map(why -> NotifierReason.MESSAGE_UNDELIVERED.because(why, key.name())))
        .or(
            () ->
                Optional.ofNullable(statuses)
                    .flatMap(CommitStatusPoster::trouble)
                    .map(why -> NotifierReason.COMMIT_STATUS_UNDELIVERED.because(why, key.name())));
  }

  private Report report(Instant now) {
    Optional<Obstacle> trouble = trouble();
    String state =
        stored.lastDelivery() == null
            ? "It has delivered nothing yet, so its receiver is untried"
            : "Its last delivery was accepted";
    Instant next =
        Stream.of(
                Stream.of(secrets.nextCheck(trouble.isPresent())),
                Stream.of(nextCheckpoint).filter(unused -> ledger.changed()),
                Stream.ofNullable(messages).flatMap(MessagePoster::wakeUps),
                Stream.ofNullable(statuses).flatMap(poster -> poster.nextTry().stream()))
            .flatMap(times -> times)
            .min(naturalOrder())
            .orElseThrow();
    return trouble
        .map(why -> Report.waiting("Failed", why))
        .orElseGet(() -> Report.ready("Ready", state))
        .withDetails(
            new NotifierStatus(
                stored.lastDelivery(), statuses == null ? List.of() : statuses.otherHosts()))
        .recheckAfter(
            next.isAfter(now) ? Duration.between(now, next).plusMillis(1) : Duration.ZERO);
  }
}
