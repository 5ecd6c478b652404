package dev.slipway.promotion.policy;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toMap;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.QueryResult.Cause;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.QueryTemplate;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.promotion.evidence.WindowResult.Missing;
import dev.slipway.promotion.query.CounterCursor;
import dev.slipway.promotion.query.MetricHistoryReader;
import dev.slipway.promotion.query.ObjectiveReading;
import dev.slipway.promotion.query.QueryValidator;
import dev.slipway.promotion.query.QueryVariables;
import dev.slipway.promotion.query.QueryWindow;
import dev.slipway.promotion.query.WindowReader;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tries a policy out. There is no canary, so its objectives are read once with each variable
 * matching any value. It is then replayed over the past of what runs now.
 */
public final class PolicyDryRun {
  private static final int MOST_REPLAYED = 8;
  private static final QueryVariables ANY = anyValue(".+");

  /**
   * An = before a variable. That before a list of members is a real mistake, and is left to fail.
   */
  private static final Pattern EQUALS_VARIABLE =
      Pattern.compile("(?<![!=])=(?=\\s*+[\"'`][^\"'`$]*+\\$\\{(?!pods|nodes|clusters)[a-z])");

  /** With a real canary's series, each of these may come out otherwise. */
  private static final List<Cause> DEPENDS_ON_DATA =
      List.of(
          Cause.EMPTY,
          Cause.STALE,
          Cause.NAN,
          Cause.INFINITE,
          Cause.SEVERAL_SERIES,
          Cause.TOO_LARGE);

  private PolicyDryRun() {}

  /**
   * A change for each objective that got no reading or might pass any canary, and for each replay.
   *
   * @param rollouts those that name the policy
   */
  public static List<Change> of(
      PromotionPolicySpec policy,
      List<RolloutSpec> rollouts,
      PrometheusClient prometheus,
      Instant now) {
    Instant end = now.minus(policy.queryDelay()).truncatedTo(ChronoUnit.MILLIS);
    Instant start = end.minus(policy.interval());
    QueryWindow window = new QueryWindow(start, end, start, start, policy.interval());
    WindowReader reader = new WindowReader(prometheus, window, CounterCursor.NONE);
    List<CompletableFuture<Optional<Change>>> tries =
        policy.objectives().stream().map(each -> tryOut(widened(each), reader)).toList();
    List<Change> changes = new ArrayList<>();
    tries.forEach(each -> each.join().ifPresent(changes::add));
    if (changes.stream().noneMatch(change -> change.impact() == Impact.FAIL)) {
      changes.addAll(
          replay(policy, rollouts, new MetricHistoryReader(prometheus, policy.interval(), end)));
    }
    return changes;
  }

  static QueryVariables anyValue(String track) {
    return new QueryVariables(
        QueryTemplate.VARIABLES.stream()
            .collect(toMap(name -> name, name -> name.equals("track") ? track : ".+")));
  }

  private static CompletableFuture<Optional<Change>> tryOut(
      Objective objective, WindowReader reader) {
    var validator = new QueryValidator(reader.prometheus(), reader.window().end(), objective);
    return reader.observe(objective, ANY).thenCompose(reading -> check(reading, validator));
  }

  private static CompletableFuture<Optional<Change>> check(
      ObjectiveReading reading, QueryValidator validator) {
    Function<Obstacle, Change> fail = why -> change(validator.objective(), Impact.FAIL, why);
    Function<Obstacle, Change> warn = why -> change(validator.objective(), Impact.HELD, why);
    if (reading.seen() instanceof Missing missing) {
      boolean uncertain = DEPENDS_ON_DATA.stream().anyMatch(missing.why()::is);
      Optional<Change> unread = Optional.of(missing.why()).map(uncertain ? warn : fail);
      return reading.isEmpty()
          ? validator.names(ANY).thenApply(fault -> fault.map(fail).or(() -> unread))
          : completedFuture(unread);
    }
    return validator
        .of(oneTrack("canary"), oneTrack("stable"))
        .thenCombine(
            validator.anyBad(ANY), (fault, doubt) -> fault.map(fail).or(() -> doubt.map(warn)));
  }

  /** Members that no series has, so that a query finds any only if it ignores them. */
  private static QueryVariables oneTrack(String track) {
    Map<String, String> values = new HashMap<>(anyValue(track).values());
    values.put("pods", "slipway-" + track + "-.+");
    values.put("nodes", "slipway-" + track + "-.+");
    values.put("clusters", "slipway-" + track + "-.+");
    return new QueryVariables(values);
  }

  private static List<Change> replay(
      PromotionPolicySpec policy, List<RolloutSpec> rollouts, MetricHistoryReader history) {
    List<Objective> objectives = policy.objectives().stream().map(PolicyDryRun::widened).toList();
    PromotionPolicySpec replayed =
        policy
            .withQueryDelay(Duration.ZERO)
            .withObjectives(objectives)
            .withSteps(
                policy.steps().isEmpty()
                    ? List.of(new PromotionPolicySpec.Step(100, false, false, null))
                    : policy.steps());
    List<BacktestWorkload> judged = BacktestWorkload.judgedBy(rollouts);
    List<BacktestWorkload> all =
        judged.isEmpty()
            ? BacktestWorkload.seenBy(objectives.get(0), history.prometheus(), history.end())
            : judged;
    List<CompletableFuture<Change>> replays = new ArrayList<>();
    for (BacktestWorkload workload : all.subList(0, Math.min(all.size(), MOST_REPLAYED))) {
      replays.add(PolicyBacktest.of(replayed, workload, history));
    }
    List<Change> changes = new ArrayList<>(replays.stream().map(CompletableFuture::join).toList());
    if (all.size() > MOST_REPLAYED) {
      String why =
          "was not replayed: only the first %s of %s workloads are"
              .formatted(MOST_REPLAYED, all.size());
      changes.add(PolicyBacktest.change(all.get(MOST_REPLAYED).name(), Impact.NOTE, why));
    }
    return changes;
  }

  private static Change change(Objective objective, Impact impact, Obstacle found) {
    String detail = found.reason() + ": " + found.message() + ". " + found.advice();
    return new Change(ApplyRef.of("Objective", objective.name()), impact, detail, null);
  }

  private static Objective widened(Objective objective) {
    return objective
        .withBad(widened(objective.bad()))
        .withTotal(widened(objective.total()))
        .withQuery(widened(objective.query()));
  }

  private static @Nullable String widened(@Nullable String template) {
    return template == null ? null : EQUALS_VARIABLE.matcher(template).replaceAll("=~");
  }
}
