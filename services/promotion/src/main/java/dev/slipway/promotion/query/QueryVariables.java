package dev.slipway.promotion.query;

import dev.slipway.model.Durations;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.QueryTemplate;
import dev.slipway.model.kinds.promotion.RolloutSpec.Members;
import dev.slipway.model.kinds.promotion.RolloutSpec.Target;
import dev.slipway.model.kinds.refs.ClusterRef;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The values of a query's variables for one track of one target. */
public record QueryVariables(Map<String, String> values) {
  public static QueryVariables canary(String cluster, Target target) {
    return of(cluster, target, "canary", target.canary());
  }

  public static QueryVariables stable(String cluster, Target target) {
    return of(cluster, target, "stable", target.stable());
  }

  /** One that the objective uses and that has no value. Left empty, it could match other series. */
  public Optional<String> lacking(Objective objective) {
    return objective.templates().stream()
        .flatMap(template -> QueryTemplate.variables(template).stream())
        .filter(name -> !name.equals(QueryTemplate.WINDOW) && !values.containsKey(name))
        .sorted()
        .findFirst();
  }

  public String fill(String template, Duration window) {
    Map<String, String> all = new HashMap<>(values);
    all.put(QueryTemplate.WINDOW, Durations.format(window));
    return QueryTemplate.expand(template, all);
  }

  private static QueryVariables of(String cluster, Target target, String track, Members members) {
    Map<String, String> values = new HashMap<>(Map.of("name", target.name(), "track", track));
    if (target.canary().clusters().isEmpty()) {
      values.put("cluster", ClusterRef.parse(cluster).name());
    }
    if (!members.clusters().isEmpty()) {
      values.put(
          "clusters",
          String.join("|", members.clusters().stream().map(QueryTemplate::literal).toList()));
    }
    if (target.namespace() != null) {
      values.put("namespace", target.namespace());
    }
    if (!members.pods().isEmpty()) {
      values.put("pods", String.join("|", members.pods()));
    }
    if (!members.nodes().isEmpty()) {
      values.put(
          "nodes", String.join("|", members.nodes().stream().map(QueryTemplate::literal).toList()));
    }
    return new QueryVariables(values);
  }
}
