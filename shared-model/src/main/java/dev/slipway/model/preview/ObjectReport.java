package dev.slipway.model.preview;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.application.ApplicationStatus.HealthState;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An Application's objects as they are in its cluster now, the least healthy first.
 *
 * @param omitted how many more objects it has; none is less healthy than the last one listed
 * @param fault why nothing can be told; there are then no objects
 */
public record ObjectReport(
    @JsonInclude(JsonInclude.Include.ALWAYS) List<ObjectHealth> objects,
    int omitted,
    @Nullable String fault) {

  public static ObjectReport ofFault(String fault) {
    return new ObjectReport(List.of(), 0, fault);
  }

  /**
   * One object.
   *
   * @param message why it is not healthy
   * @param pods those that it runs, the least healthy first. A Pod lists itself.
   * @param omittedPods how many more Pods it has
   * @param events the recent ones of the object and of its ReplicaSets, newest first
   * @param unread why its Pods or events are not known, such as a missing permission
   */
  public record ObjectHealth(
      ApplyRef ref,
      HealthState health,
      @Nullable String message,
      List<PodState> pods,
      int omittedPods,
      List<RecentEvent> events,
      @Nullable String unread) {}

  /**
   * One Pod.
   *
   * @param state one word, such as Running, Pending or CrashLoopBackOff
   * @param restarts of all its containers together
   * @param cause the likely reason why it does not run
   * @param events its recent ones, newest first
   */
  public record PodState(
      String name,
      HealthState health,
      String state,
      int readyContainers,
      int containers,
      int restarts,
      @Nullable String node,
      Instant createdAt,
      @Nullable String cause,
      List<RecentEvent> events) {}

  /**
   * A Kubernetes event.
   *
   * @param count how often it has happened
   */
  public record RecentEvent(
      boolean warning, String reason, String message, int count, Instant lastSeen) {}
}
