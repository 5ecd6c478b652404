package dev.slipway.promotion.policy;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.common.prometheus.Series;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.QueryTemplate;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.SeriesSelector;
import dev.slipway.promotion.query.QueryVariables;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Something that runs now, and that a policy could judge. Its values are all patterns. */
record BacktestWorkload(String name, QueryVariables stable) {
  private static final List<String> NAMING = List.of("cluster", "namespace", "name", "pods");

  /** What a ReplicaSet, a DaemonSet or a StatefulSet adds to the names of its Pods. */
  private static final String POD_SUFFIX =
      "-(?:(?:[b-df-hj-np-tv-z2-9]{5,10}-)?[a-z0-9]{5}|[0-9]+)";

  private static final Pattern POD = Pattern.compile("(.+?)" + POD_SUFFIX);

  /** Those that these Rollouts have judged. A pool's members have changed since, so it has none. */
  static List<BacktestWorkload> judgedBy(List<RolloutSpec> rollouts) {
    Set<BacktestWorkload> judged = new LinkedHashSet<>();
    for (RolloutSpec rollout : rollouts) {
      for (RolloutSpec.Target target : rollout.targets()) {
        if (!target.stable().pods().isEmpty()) {
          String name = rollout.clusterRef() + "/" + target.namespace() + "/" + target.name();
          judged.add(
              new BacktestWorkload(name, QueryVariables.stable(rollout.clusterRef(), target)));
        }
      }
    }
    return List.copyOf(judged);
  }

  /** Those that an objective's series belong to, the ones with the most series first. */
  static List<BacktestWorkload> seenBy(
      Objective widened, PrometheusClient prometheus, Instant time) {
    String template = widened.templates().get(0).replace("${window}", "1m");
    Optional<SeriesSelector> selector =
        SeriesSelector.in(template).stream()
            .max(Comparator.comparingInt(each -> labels(each).size()));
    if (selector.isEmpty()) {
      return List.of();
    }
    Map<String, String> labels = labels(selector.get());
    String query =
        "count by (%s) (%s)"
            .formatted(
                String.join(",", labels.values()),
                PolicyDryRun.anyValue("stable").fill(selector.get().text(), Duration.ZERO));
    if (!(prometheus.instant(query, time).join() instanceof QueryResult.Data data)) {
      return List.of();
    }
    Map<BacktestWorkload, Double> sizes = new HashMap<>();
    data.series().forEach(each -> sizes.merge(of(each, labels), each.last().value(), Double::sum));
    Comparator<BacktestWorkload> bySize =
        Comparator.comparing(each -> sizes.getOrDefault(each, 0.0));
    return sizes.keySet().stream()
        .sorted(bySize.reversed().thenComparing(BacktestWorkload::name))
        .toList();
  }

  /** The label that each naming variable stands for. */
  private static Map<String, String> labels(SeriesSelector selector) {
    Map<String, String> labels = new HashMap<>();
    for (String variable : NAMING) {
      for (SeriesSelector.Matcher matcher : selector.matchers()) {
        if (matcher.operator().startsWith("=") && matcher.value().equals("${" + variable + "}")) {
          labels.putIfAbsent(variable, matcher.label());
        }
      }
    }
    return labels;
  }

  private static BacktestWorkload of(Series series, Map<String, String> labels) {
    Map<String, String> values = new HashMap<>(PolicyDryRun.anyValue("stable").values());
    List<String> parts = new ArrayList<>();
    for (String variable : NAMING) {
      String label = labels.get(variable);
      String value = label == null ? null : series.labels().get(label);
      if (value != null) {
        Matcher pod = POD.matcher(value);
        boolean owned = variable.equals("pods") && pod.matches();
        String name = owned ? pod.group(1) : value;
        parts.add(name);
        values.put(variable, QueryTemplate.literal(name) + (owned ? POD_SUFFIX : ""));
      }
    }
    return new BacktestWorkload(
        parts.isEmpty() ? "all that the queries select" : String.join("/", parts),
        new QueryVariables(values));
  }
}
