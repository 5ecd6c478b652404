package dev.slipway.model.kinds.promotion;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.model.Default;
import dev.slipway.model.Durations;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import dev.slipway.model.Spec;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps by which a change spreads, and what must hold at each.
 *
 * <p>A Rollout keeps the steps that it began with. Every other edit reaches it at once, and an edit
 * of the objectives or the Prometheus starts its current step again, with no evidence carried over.
 * If the policy is deleted, a Rollout that has begun ends by the last version that it saw.
 *
 * @param steps of a canary. A Fleet has its stages instead, so a policy for Fleets needs none.
 * @param interval the time between two readings, and so the length of a window
 * @param queryDelay how far behind the clock a window ends, so that its samples have arrived
 * @param deadline for a step that gets no verdict, from when it was reached. The default grows with
 *     the time that the evidence needs; any other value is kept exactly
 */
@RecordBuilder
public record PromotionPolicySpec(
    @Default("{}") PrometheusRef prometheus,
    @Default("\"30s\"") Duration interval,
    @Default("\"2s\"") Duration queryDelay,
    List<Step> steps,
    List<Objective> objectives,
    @Default("\"30m\"") Duration deadline,
    @Default("\"rollback\"") OnInconclusive onInconclusive,
    List<Webhook> webhooks)
    implements Spec, PromotionPolicySpecBuilder.With {
  private static final Duration DEFAULT_DEADLINE = Duration.ofMinutes(30);
  private static final int MOST_STEPS = 50;
  private static final int MOST_OBJECTIVES = 20;
  private static final int MOST_WEBHOOKS = 5;

  /**
   * One of: a share of the traffic in percent, mirrored traffic, or a wait for a person at the
   * traffic of the step before.
   *
   * @param weight the canary's share of the traffic, in percent
   * @param shadow the canary gets a copy of the requests, and its answers are dropped
   * @param approval the Rollout waits for {@code slipway approve}
   * @param duration the least time that it lasts; left out, it ends when the evidence is in
   */
  public record Step(
      @Nullable Integer weight,
      @Default("false") boolean shadow,
      @Default("false") boolean approval,
      @Nullable Duration duration) {
    void check(Field step) {
      step.require(
          Stream.of(weight != null, shadow, approval).filter(given -> given).count() == 1,
          "needs exactly one of weight, shadow: true and approval: true");
      step.at("weight")
          .require(weight == null || (weight >= 1 && weight <= 100), "must be from 1 to 100");
      step.at("duration").require(duration == null || !approval, "has no use in an approval step");
    }
  }

  /**
   * Counted, with {@code bad} and {@code total}, or measured, with {@code query}.
   *
   * @param name its name in a Rollout's status
   * @param bad counted: a selector for the counters of bad events
   * @param total counted: a selector for the counters of all events
   * @param query measured: a PromQL query
   * @param min measured: the least value that passes
   * @param max the greatest value that passes; for a counted one, the share of the total that may
   *     be bad
   * @param minSamples counted: the least total with which a step passes
   * @param failureLimit measured: how many breaches a step survives. Left out, two readings within
   *     the limits make up for a breach, and a step survives four that are not made up for
   * @param allowAbsent a metric or label that Prometheus does not know is no mistake, as for a
   *     counter that appears with the first error
   * @param allowBothTracks it is meant to judge the canary and stable together
   */
  @RecordBuilder
  public record Objective(
      String name,
      @Nullable String bad,
      @Nullable String total,
      @Nullable String query,
      @Nullable Double min,
      @Nullable Double max,
      @Nullable Integer minSamples,
      @Nullable Integer failureLimit,
      @Nullable Boolean allowAbsent,
      @Nullable Boolean allowBothTracks)
      implements PromotionPolicySpecObjectiveBuilder.With {

    /** Its queries, or its two selectors. */
    public List<String> templates() {
      return Stream.of(query, total, bad).flatMap(Stream::ofNullable).toList();
    }

    public boolean counted() {
      return query == null;
    }

    void check(Field objective) {
      Formats.name(name, objective.at("name"));
      if (query == null && bad != null && total != null) {
        QueryTemplate.checkSelector(bad, objective.at("bad"));
        QueryTemplate.checkSelector(total, objective.at("total"));
        objective.at("bad").require(!bad.equals(total), "must differ from total");
        objective
            .at("max")
            .require(
                max != null && max > 0 && max < 1,
                "must be a share above 0 and below 1, such as 0.01 for 1 %");
        objective
            .at("minSamples")
            .require(minSamples == null || minSamples >= 0, "must not be negative");
        objective.at("min").require(min == null, "goes only with query");
        objective.at("failureLimit").require(failureLimit == null, "goes only with query");
      } else if (query != null && bad == null && total == null) {
        QueryTemplate.checkMeasure(query, objective.at("query"));
        objective.require(min != null || max != null, "needs min, max or both");
        objective
            .at("min")
            .require(min == null || max == null || min <= max, "must not be above max");
        objective
            .at("failureLimit")
            .require(failureLimit == null || failureLimit >= 0, "must not be negative");
        objective.at("minSamples").require(minSamples == null, "goes only with bad and total");
      } else {
        objective.reject("needs either bad and total, or query");
      }
    }
  }

  /** What happens at the deadline. */
  public enum OnInconclusive {
    @JsonProperty("rollback")
    ROLLBACK,
    @JsonProperty("hold")
    HOLD
  }

  /**
   * Where events are posted.
   *
   * @param secretRef holds the URL under the key {@code url}, since it is often the credential too
   */
  public record Webhook(SourceSecretRef secretRef, @Default("\"json\"") Format format) {
    /** The body's form. */
    public enum Format {
      @JsonProperty("json")
      JSON,
      @JsonProperty("slack")
      SLACK
    }
  }

  /** Defaults are filled in before a spec is stored, so the value alone tells. */
  public boolean deadlineGrows() {
    return deadline.equals(DEFAULT_DEADLINE);
  }

  @Override
  public void check(Field spec) {
    prometheus.check(spec.at("prometheus"));
    spec.at("interval")
        .require(interval.compareTo(Duration.ofSeconds(1)) >= 0, "must be at least 1s");
    spec.at("queryDelay")
        .require(queryDelay.compareTo(Duration.ofMinutes(10)) <= 0, "must be at most 10m");
    spec.at("deadline")
        .require(
            deadline.compareTo(interval.plus(queryDelay)) >= 0,
            "must be at least interval plus queryDelay");
    checkSteps(spec.at("steps"));
    spec.at("objectives")
        .require(
            !objectives.isEmpty() && objectives.size() <= MOST_OBJECTIVES,
            "needs 1 to " + MOST_OBJECTIVES + " objectives");
    Set<String> names = new HashSet<>();
    spec.at("objectives")
        .each(
            objectives,
            (objective, field) -> {
              objective.check(field);
              field.at("name").require(names.add(objective.name()), "is used twice");
            });
    spec.at("webhooks").require(webhooks.size() <= MOST_WEBHOOKS, "takes at most " + MOST_WEBHOOKS);
    spec.at("webhooks")
        .each(
            webhooks,
            (hook, field) -> SourceSecretRef.check(hook.secretRef(), field.at("secretRef")));
  }

  private void checkSteps(Field list) {
    list.require(steps.size() <= MOST_STEPS, "takes at most " + MOST_STEPS + " steps");
    boolean forFleets =
        steps.isEmpty()
            && objectives.stream()
                .flatMap(objective -> objective.templates().stream())
                .anyMatch(query -> query.contains("${clusters}"));
    list.require(
        forFleets || steps.stream().anyMatch(step -> !step.approval()),
        "needs a step with a weight or shadow: true");
    int highest = 0;
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      Field field = list.at(i);
      step.check(field);
      field
          .at("duration")
          .require(
              step.duration() == null || step.duration().compareTo(deadline) <= 0,
              "must not be longer than the deadline, " + Durations.format(deadline));
      field
          .at("shadow")
          .require(!step.shadow() || highest == 0, "must come before the first weight");
      if (step.weight() != null) {
        field
            .at("weight")
            .require(
                step.weight() < 1 || step.weight() >= highest,
                "must not be below an earlier weight");
        highest = Math.max(highest, step.weight());
      }
    }
  }

  @Override
  public Optional<String> cluster(String resourceName) {
    return Optional.empty();
  }
}
