package dev.slipway.model.kinds.fleet;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.model.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which release each stage has.
 *
 * @param releases the latest ones, newest first
 */
public record FleetStatus(List<Release> releases, List<Stage> stages) {
  /**
   * One frozen version of the Fleet.
   *
   * @param summary what it changes
   * @param failure why it has failed, or who stopped it
   * @param verdicts by the name of each stage that it has reached
   */
  public record Release(
      int number,
      Instant createdAt,
      String summary,
      @Nullable String failure,
      Map<String, Verdict> verdicts) {}

  /**
   * One stage.
   *
   * @param release the one that the verdict is about
   * @param passed the last one that has passed it, which a new cluster gets
   * @param stalledSince when a cluster last moved on, while the release waits for neither a time
   *     nor an approval
   * @param rollout the Rollout that judges its objectives
   */
  public record Stage(
      String name,
      @Nullable Integer release,
      @Nullable Integer passed,
      Verdict verdict,
      String message,
      @Nullable Instant stalledSince,
      @Nullable String rollout,
      List<Member> clusters) {

    /** The clusters that are not healthy on the release that they should have. */
    public List<Member> lagging() {
      return clusters.stream().filter(cluster -> cluster.state() != MemberState.HEALTHY).toList();
    }
  }

  /**
   * One cluster of a stage.
   *
   * @param release the one that it has been given
   * @param message why it is not healthy on its stage's release
   */
  public record Member(
      String name, @Nullable Integer release, MemberState state, @Nullable String message) {}

  /** How a release fares in a stage. */
  public enum Verdict {
    /** No release has reached it. */
    @JsonProperty("Pending")
    PENDING,
    @JsonProperty("AwaitingApproval")
    AWAITING_APPROVAL,
    @JsonProperty("AwaitingWindow")
    AWAITING_WINDOW,
    @JsonProperty("Updating")
    UPDATING,
    /** Its clusters run the release, and it waits for its duration or its objectives. */
    @JsonProperty("Verifying")
    VERIFYING,
    @JsonProperty("Held")
    HELD,
    @JsonProperty("Passed")
    PASSED,
    @JsonProperty("Failed")
    FAILED,
    @JsonProperty("Superseded")
    SUPERSEDED;

    public String label() {
      return Json.tree(this).asText();
    }
  }

  /** How a cluster stands, from best to worst. */
  public enum MemberState {
    @JsonProperty("Healthy")
    HEALTHY,
    /** Its turn or its maintenance window is still to come. */
    @JsonProperty("Waiting")
    WAITING,
    @JsonProperty("Updating")
    UPDATING,
    /** It needs a value, a mended source or a person. */
    @JsonProperty("Held")
    HELD,
    @JsonProperty("Failed")
    FAILED,
    /** It is unreachable or suspended. */
    @JsonProperty("Absent")
    ABSENT;

    public String label() {
      return Json.tree(this).asText();
    }
  }
}
