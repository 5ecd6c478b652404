package dev.slipway.model.kinds.notifier;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.Json;
import dev.slipway.model.Spec;
import dev.slipway.model.kinds.fleet.FleetSpec.Selector;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells a webhook or a git server what happens to the resources of its namespace.
 *
 * @param kinds the kinds to follow; left out, every kind that users write
 * @param selector the labels that a resource must have
 * @param events what the webhook is told; left out, all but Synced
 * @param stuckAfter how long a resource is not Ready, for any reason, before it is Stuck
 * @param webhook where messages are posted
 * @param commitStatus where each Application's state is set on its commit
 */
public record NotifierSpec(
    List<String> kinds,
    @Nullable Selector selector,
    List<NotifierEvent> events,
    @Default("\"15m\"") Duration stuckAfter,
    @Nullable Webhook webhook,
    @Nullable CommitStatusTarget commitStatus)
    implements Spec {

  /** A change of state, most urgent first. */
  public enum NotifierEvent {
    @JsonProperty("Failed")
    FAILED,
    @JsonProperty("Held")
    HELD,
    @JsonProperty("Stuck")
    STUCK,
    @JsonProperty("Recovered")
    RECOVERED,
    @JsonProperty("Synced")
    SYNCED;

    public String wireName() {
      return Json.tree(this).asText();
    }
  }

  /**
   * A git server that takes commit statuses.
   *
   * @param provider the server's API; gitea is also Forgejo's
   * @param secretRef holds token, and the server's url unless it is github.com or gitlab.com
   */
  public record CommitStatusTarget(GitProvider provider, SourceSecretRef secretRef) {}

  /** The APIs for commit statuses. */
  public enum GitProvider {
    @JsonProperty("github")
    GITHUB,
    @JsonProperty("gitlab")
    GITLAB,
    @JsonProperty("gitea")
    GITEA
  }

  public boolean tells(NotifierEvent event) {
    return events.isEmpty() ? event != NotifierEvent.SYNCED : events.contains(event);
  }

  @Override
  public void check(Field spec) {
    spec.require(webhook != null || commitStatus != null, "needs webhook, commitStatus or both");
    if (selector != null) {
      selector.check(spec.at("selector"));
    }
    spec.at("events")
        .require(
            !tells(NotifierEvent.RECOVERED)
                || Stream.of(NotifierEvent.FAILED, NotifierEvent.HELD, NotifierEvent.STUCK)
                    .anyMatch(this::tells),
            "Recovered follows Failed, Held or Stuck, so it needs one of them");
    Formats.positive(stuckAfter, spec.at("stuckAfter"));
    if (webhook != null) {
      SourceSecretRef.check(webhook.secretRef(), spec.at("webhook").at("secretRef"));
    }
    if (commitStatus != null) {
      SourceSecretRef.check(commitStatus.secretRef(), spec.at("commitStatus").at("secretRef"));
      spec.at("kinds")
          .require(
              kinds.isEmpty() || kinds.contains("Application"),
              "must include Application for commitStatus");
    }
  }

  @Override
  public Optional<String> cluster(String resourceName) {
    return Optional.empty();
  }
}
