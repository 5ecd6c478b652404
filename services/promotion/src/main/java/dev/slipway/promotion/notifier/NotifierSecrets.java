package dev.slipway.promotion.notifier;

import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.notifier.NotifierSpec;
import dev.slipway.model.kinds.notifier.NotifierSpec.CommitStatusTarget;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import dev.slipway.promotion.notify.ReceiverSecret;
import dev.slipway.promotion.notify.UnusableSecret;
import dev.slipway.promotion.notify.WebhookSender;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Polls a Notifier's Secrets, so that a mistake shows before the first failure needs them. */
final class NotifierSecrets {
  private static final Duration INTERVAL = Duration.ofMinutes(1);
  private static final Duration INTERVAL_IN_TROUBLE = Duration.ofSeconds(5);

  private final String namespace;
  private final NotifierSpec spec;
  private final WebhookSender sender;
  private Instant checkedAt = Instant.MIN;
  private @Nullable String digests;
  private @Nullable Obstacle trouble;
  private @Nullable CommitStatusApi api;

  NotifierSecrets(String namespace, NotifierSpec spec, WebhookSender sender) {
    this.namespace = namespace;
    this.spec = spec;
    this.sender = sender;
  }

  /** Reads them if it is time. Returns whether they differ from the last read, as at the first. */
  boolean check(boolean asked, boolean inTrouble, Instant now) {
    if (!asked && now.isBefore(nextCheck(inTrouble))) {
      return false;
    }
    checkedAt = now;
    trouble = null;
    String found = "";
    CommitStatusTarget target = spec.commitStatus();
    if (target != null) {
      found +=
          read(
              target.secretRef(),
              "the key token, and url for a server of your own",
              secret -> api = CommitStatusApi.of(target.provider(), secret));
    }
    if (spec.webhook() != null) {
      found += read(spec.webhook().secretRef(), "the key url", ReceiverSecret::url);
    }
    boolean edited = !found.equals(digests);
    digests = found;
    return edited;
  }

  Instant nextCheck(boolean inTrouble) {
    return checkedAt.plus(inTrouble ? INTERVAL_IN_TROUBLE : INTERVAL);
  }

  Optional<Obstacle> trouble() {
    return Optional.ofNullable(trouble);
  }

  /** As the last usable Secret gave it. */
  Optional<CommitStatusApi> commitStatusApi() {
    return Optional.ofNullable(api);
  }

  private String read(SourceSecretRef ref, String keys, Consumer<ReceiverSecret> use) {
    try {
      ReceiverSecret secret = sender.secret(namespace, ref);
      use.accept(secret);
      return secret.digest();
    } catch (UnusableSecret e) {
      trouble =
          NotifierReason.SECRET_UNUSABLE.because(
              "The Secret " + ref.name() + " cannot be used: " + e.getMessage(), keys);
      return "";
    }
  }
}
