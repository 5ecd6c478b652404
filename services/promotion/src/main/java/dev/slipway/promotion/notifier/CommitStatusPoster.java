package dev.slipway.promotion.notifier;

import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.toSet;

import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.notifier.NotifierSpec.CommitStatusTarget;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import dev.slipway.process.Backoff;
import dev.slipway.promotion.notify.WebhookQueue;
import dev.slipway.promotion.notify.WebhookSender;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each Application's commit status up to date, one post at a time. Setting one twice does no
 * harm, so nothing is stored before a post.
 */
final class CommitStatusPoster {
  private static final Backoff AFTER_REFUSAL =
      new Backoff(Duration.ofMinutes(1), Duration.ofHours(1));
  private static final int HOSTS_SHOWN = 10;

  private record Refusal(String why, int count, Instant until) {}

  private final ResourceKey notifier;
  private final Webhook to;
  private final CommitStatusApi api;
  private final NotifierLedger ledger;
  private final WebhookSender sender;
  private final Map<ResourceKey, CommitStatus> due = new LinkedHashMap<>();
  private final Map<String, Set<ResourceKey>> otherHosts = new TreeMap<>();

  /** By commit, so that 500 Applications of a repository that refuses cost one post. */
  private final Map<String, Refusal> refusals = new HashMap<>();

  private WebhookQueue<CommitStatus> posting = WebhookQueue.empty();

  CommitStatusPoster(
      ResourceKey notifier,
      CommitStatusTarget target,
      CommitStatusApi api,
      NotifierLedger ledger,
      WebhookSender sender) {
    this.notifier = notifier;
    this.to = new Webhook(target.secretRef(), Webhook.Format.JSON);
    this.api = api;
    this.ledger = ledger;
    this.sender = sender;
    ledger.useCommitServer(Incident.digest(api.provider() + " " + api.server()));
  }

  boolean uses(CommitStatusApi other) {
    return api.equals(other);
  }

  void observe(ResourceFacts application) {
    CommitStatus status = CommitStatus.of(api.provider(), application).orElse(null);
    if (status == null) {
      return;
    }
    ResourceKey key = status.application();
    forgetHostOf(key);
    if (api.pathOf(status.repository()).isEmpty()) {
      due.remove(key);
      String host = NetworkAddresses.hostOf(status.repository());
      if (!host.isEmpty()) {
        otherHosts.computeIfAbsent(host, unused -> new HashSet<>()).add(key);
      }
    } else if (!ledger.commit(key).map(status::isNewsAfter).orElse(true)) {
      due.remove(key);
    } else if (!due.containsKey(key) || status.isNewsAfter(due.get(key).mark())) {
      due.put(key, status);
    }
  }

  void drop(ResourceKey application) {
    due.remove(application);
    forgetHostOf(application);
    ledger.setCommit(application, null);
  }

  void retryNow(Instant now) {
    posting = posting.retriedAt(to, now);
    refusals.replaceAll((commit, refusal) -> new Refusal(refusal.why(), 0, now));
  }

  /**
   * Notes the post that has ended, and starts the next.
   *
   * @param observeAgain for an Application that may have moved on while its status was on its way
   */
  void deliver(Consumer<ResourceKey> observeAgain, Runnable wake, Instant now) {
    if (!idle()) {
      CommitStatus sent = posting.deliveries().get(0).notice();
      posting = sender.deliver(notifier, posting, wake, now);
      if (idle()) {
        ended(sent, posting.lost(), now);
        posting = WebhookQueue.empty();
        observeAgain.accept(sent.application());
      }
    }
    if (!refusals.isEmpty()) {
      refusals.keySet().retainAll(due.values().stream().map(this::commitOf).collect(toSet()));
    }
    if (idle()) {
      due.values().stream()
          .filter(status -> !isPutOff(status, now))
          .findFirst()
          .ifPresent(
              next -> posting = sender.deliver(notifier, posting.plus(next, to, now), wake, now));
    }
  }

  Optional<Instant> nextTry() {
    return idle()
        ? refusals.values().stream().map(Refusal::until).min(naturalOrder())
        : sender.nextTry(notifier, posting);
  }

  Optional<String> trouble() {
    return Optional.ofNullable(posting.trouble())
        .or(() -> refusals.values().stream().map(Refusal::why).min(naturalOrder()));
  }

  List<String> otherHosts() {
    return otherHosts.keySet().stream().limit(HOSTS_SHOWN).toList();
  }

  private void ended(CommitStatus sent, @Nullable String refused, Instant now) {
    Refusal earlier = refusals.remove(commitOf(sent));
    if (refused == null) {
      due.remove(sent.application(), sent);
      ledger.setCommit(sent.application(), sent.mark());
      ledger.delivered(now);
    } else {
      int count = earlier == null ? 1 : earlier.count() + 1;
      refusals.put(
          commitOf(sent), new Refusal(refused, count, now.plus(AFTER_REFUSAL.after(count))));
      // Another Application goes first next time, in case the refusal was of this one alone.
      Optional.ofNullable(due.remove(sent.application()))
          .ifPresent(status -> due.put(sent.application(), status));
    }
  }

  private boolean idle() {
    return posting.deliveries().isEmpty();
  }

  private boolean isPutOff(CommitStatus status, Instant now) {
    Refusal refusal = refusals.get(commitOf(status));
    return refusal != null && refusal.until().isAfter(now);
  }

  private String commitOf(CommitStatus status) {
    return status.repository() + "@" + status.commit();
  }

  private void forgetHostOf(ResourceKey application) {
    otherHosts.values().removeIf(keys -> keys.remove(application) && keys.isEmpty());
  }
}
