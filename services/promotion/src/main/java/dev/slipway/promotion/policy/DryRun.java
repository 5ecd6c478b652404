package dev.slipway.promotion.policy;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toMap;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.QueryResult.Cause;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.QueryTemplate;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.promotion.evidence.Observation.Missing;
import dev.slipway.promotion.reading.Archive;
import dev.slipway.promotion.reading.Bookmark;
import dev.slipway.promotion.reading.Observer;
import dev.slipway.promotion.reading.Variables;
import dev.slipway.promotion.reading.Vetting;
import dev.slipway.promotion.reading.Window;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tries a policy out. There is no canary, so its objectives are read once with each variable
 * matching any value. It is then replayed over the past of what runs now.
 */
public final class DryRun {
  private static final int MOST_REPLAYED = 8;
  private static final Variables ANY = anyValue(".+");

  /** Members are a regular expression in a Rollout too, so an = before those is left to fail. */
  private static final Pattern EQUALS_VARIABLE =
      Pattern.compile("(?<![!=])=(?=\\s*+[\"'`][^\"'`$]*+\\$\\{(?!pods|nodes)[a-z])");

  /** With a real canary's series, each of these may come out otherwise. */
  private static final List<String> OF_THE_DATA =
      Stream.of(
              Cause.EMPTY,
              Cause.STALE,
              Cause.NAN,
              Cause.INFINITE,
              Cause.SEVERAL_SERIES,
              Cause.TOO_LARGE)
          .map(Cause::reason)
          .toList();

  private DryRun() {}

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
    Observer observer =
        new Observer(
            prometheus, new Window(start, end, start, start, policy.interval()), Bookmark.NONE);
    List<CompletableFuture<Optional<Change>>> tries =
        policy.objectives().stream().map(each -> tryOut(widened(each), observer)).toList();
    List<Change> changes = new ArrayList<>();
    tries.forEach(each -> each.join().ifPresent(changes::add));
    if (changes.stream().noneMatch(change -> change.impact() == Impact.FAIL)) {
      changes.addAll(replay(policy, rollouts, new Archive(prometheus, policy.interval(), end)));
    }
    return changes;
  }

  static Variables anyValue(String track) {
    return new Variables(
        QueryTemplate.VARIABLES.stream()
            .collect(toMap(name -> name, name -> name.equals("track") ? track : ".+")));
  }

  private static CompletableFuture<Optional<Change>> tryOut(
      Objective objective, Observer observer) {
    Vetting vetting = new Vetting(observer.prometheus(), observer.window().end());
    return observer
        .observe(objective, ANY)
        .thenCompose(
            readout -> {
              if (readout.seen() instanceof Missing missing) {
                Impact impact = OF_THE_DATA.contains(missing.reason()) ? Impact.HELD : Impact.FAIL;
                Change unread = change(objective, impact, missing);
                return !readout.isEmpty()
                    ? completedFuture(Optional.of(unread))
                    : vetting
                        .names(objective, ANY)
                        .thenApply(
                            fault ->
                                Optional.of(
                                    fault
                                        .map(found -> change(objective, Impact.FAIL, found))
                                        .orElse(unread)));
              }
              return vetting
                  .of(objective, oneTrack("canary"), oneTrack("stable"))
                  .thenCombine(
                      vetting.anyBad(objective, ANY),
                      (fault, doubt) ->
                          fault
                              .map(found -> change(objective, Impact.FAIL, found))
                              .or(() -> doubt.map(found -> change(objective, Impact.HELD, found))));
            });
  }

  /** Members that no series has, so that a query finds any only if it ignores them. */
  private static Variables oneTrack(String track) {
    Map<String, String> values = new HashMap<>(anyValue(track).values());
    values.put("pods", "slipway-" + track + "-.+");
    values.put("nodes", "slipway-" + track + "-.+");
    return new Variables(values);
  }

  private static List<Change> replay(
      PromotionPolicySpec policy, List<RolloutSpec> rollouts, Archive archive) {
    List<Objective> objectives = policy.objectives().stream().map(DryRun::widened).toList();
    PromotionPolicySpec replayed =
        new PromotionPolicySpec(
            policy.prometheus(),
            policy.interval(),
            Duration.ZERO,
            policy.steps(),
            objectives,
            policy.deadline(),
            policy.onInconclusive(),
            List.of());
    List<Workload> judged = Workload.judgedBy(rollouts);
    List<Workload> all =
        judged.isEmpty()
            ? Workload.seenBy(objectives.get(0), archive.prometheus(), archive.end())
            : judged;
    List<CompletableFuture<Change>> replays =
        all.stream()
            .limit(MOST_REPLAYED)
            .map(each -> Backtest.of(replayed, each, archive))
            .toList();
    List<Change> changes = new ArrayList<>(replays.stream().map(CompletableFuture::join).toList());
    if (all.size() > MOST_REPLAYED) {
      changes.add(
          Backtest.change(
              all.get(MOST_REPLAYED).name(),
              Impact.NOTE,
              "was not replayed: only the first "
                  + MOST_REPLAYED
                  + " of "
                  + all.size()
                  + " workloads are"));
    }
    return changes;
  }

  private static Change change(Objective objective, Impact impact, Missing found) {
    return new Change(
        ApplyRef.of("Objective", objective.name()),
        impact,
        found.reason() + ": " + found.message() + ". " + found.advice(),
        null);
  }

  private static Objective widened(Objective objective) {
    return new Objective(
        objective.name(),
        widened(objective.bad()),
        widened(objective.total()),
        widened(objective.query()),
        objective.min(),
        objective.max(),
        objective.minSamples(),
        objective.failureLimit(),
        objective.allowAbsent(),
        objective.allowBothTracks());
  }

  private static @Nullable String widened(@Nullable String template) {
    return template == null ? null : EQUALS_VARIABLE.matcher(template).replaceAll("=~");
  }
}
