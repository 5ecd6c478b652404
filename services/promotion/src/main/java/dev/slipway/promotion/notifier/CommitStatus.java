package dev.slipway.promotion.notifier;

import dev.slipway.model.Attention;
import dev.slipway.model.Condition;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.notifier.NotifierSpec.GitProvider;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import dev.slipway.process.Backoff;
import dev.slipway.promotion.notify.DeliveryFault;
import dev.slipway.promotion.notify.Notice;
import dev.slipway.promotion.notify.ReceiverSecret;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How an Application fares on the newest commit of its source.
 *
 * @param repository the URL, as the Application has it
 * @param url the Application's page
 */
record CommitStatus(
    GitProvider provider,
    ResourceKey application,
    String repository,
    String commit,
    State state,
    String description,
    @Nullable String url)
    implements Notice {
  /** A chart's revision is its version, followed by the commit of its values. */
  private static final Pattern COMMIT = Pattern.compile("(?:.*@)?([0-9a-f]{40}|[0-9a-f]{64})");

  private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(1));

  /** These are about one repository or commit, and must not keep the others back. */
  private static final Set<Integer> REFUSALS = Set.of(301, 307, 400, 403, 404, 422);

  /** Gitea answers 500 for a commit that it does not have. */
  private static final int TRIES_AFTER_500 = 3;

  enum State {
    PENDING,
    SUCCESS,
    FAILURE
  }

  /** Empty if nothing is known of a commit, as while the git server is down. */
  static Optional<CommitStatus> of(GitProvider provider, ResourceFacts facts) {
    Resource resource = facts.resource();
    if (facts.revision() == null
        || facts.attention() == Attention.SUSPENDED
        || resource.metadata().deleting()) {
      return Optional.empty();
    }
    ApplicationSpec spec = Kinds.APPLICATION.readSpec(resource.spec());
    String revision = facts.revision();
    State state = State.PENDING;
    String description = "Not Ready on " + spec.clusterRef() + " yet";
    Optional<Condition> rollback =
        resource.status().condition("RolledBack").filter(Condition::holds);
    if (rollback.isPresent()) {
      // It is Ready on an earlier commit, because a person has turned the newest one down.
      revision = resource.status().details().path("sourceRevision").asText("");
      state = State.FAILURE;
      description = "Rolled back on " + spec.clusterRef();
    } else if (facts.attention() == Attention.FAILED) {
      state = State.FAILURE;
      description = facts.cause().message();
    } else if (resource.ready()) {
      state = State.SUCCESS;
      description = "Ready on " + spec.clusterRef();
    }
    Matcher commit = COMMIT.matcher(revision);
    Optional<String> repository = spec.source().followed().map(ApplicationSpec.Git::url);
    return repository.isPresent() && commit.matches()
        ? Optional.of(
            new CommitStatus(
                provider,
                resource.key(),
                repository.get(),
                commit.group(1),
                state,
                description,
                facts.url()))
        : Optional.empty();
  }

  /** What is stored once it is set. */
  String mark() {
    return commit.substring(0, 8) + state.name().charAt(0);
  }

  /** A commit does not go back to pending, which each retry and heal would cause. */
  boolean isNewsAfter(String mark) {
    return state == State.PENDING ? !mark.startsWith(commit.substring(0, 8)) : !mark.equals(mark());
  }

  @Override
  public String id() {
    return application + "@" + mark();
  }

  @Override
  public HttpRequest request(ReceiverSecret secret, Webhook.Format unused) {
    return CommitStatusApi.of(provider, secret).request(this, secret);
  }

  @Override
  public String undelivered(String secretName) {
    return "The git server of the Secret %s did not take the status of Application %s on %s"
        .formatted(secretName, application.name(), commit.substring(0, 12));
  }

  /** GitLab answers 400, "Cannot transition status", if the commit is pending already. */
  @Override
  public boolean acceptedWith(int statusCode) {
    return Notice.super.acceptedWith(statusCode)
        || (statusCode == 400 && provider == GitProvider.GITLAB && state == State.PENDING);
  }

  @Override
  public Optional<Duration> retryAfter(int failures, DeliveryFault fault) {
    boolean refused =
        REFUSALS.contains(fault.statusCode())
            || (fault.statusCode() == 500 && failures >= TRIES_AFTER_500);
    return refused && fault.askedPause().isZero()
        ? Optional.empty()
        : Optional.of(BACKOFF.after(failures));
  }
}
