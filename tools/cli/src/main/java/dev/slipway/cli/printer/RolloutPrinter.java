package dev.slipway.cli.printer;

import dev.slipway.cli.terminal.TextTable;
import dev.slipway.model.Durations;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Step;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.model.kinds.promotion.RolloutStatus.Reading;
import dev.slipway.model.kinds.promotion.RolloutStatus.Readings;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Rollout's steps and readings, for {@code describe}. */
final class RolloutPrinter {
  private static final int READINGS_SHOWN = 10;

  private RolloutPrinter() {}

  /** The lines of each section, by its title. */
  static Map<String, List<String>> sections(Resource rollout, Instant now) {
    RolloutSpec spec = Json.read(rollout.spec(), RolloutSpec.class);
    RolloutStatus status = Json.read(rollout.status().details(), RolloutStatus.class);
    Map<String, List<String>> sections = new LinkedHashMap<>();
    sections.put(
        "Change",
        TextTable.of(
            List.of(
                List.of("Stable:", spec.stableRevision()),
                List.of("Canary:", spec.canaryRevision()),
                List.of("Policy:", spec.policyRef()))));
    sections.put("Steps", steps(spec, status, rollout.status().phase(), now));
    for (Readings objective : status.objectives()) {
      sections.put(
          "Objective "
              + objective.name()
              + (objective.min() == null ? "" : ", min " + number(objective.min()))
              + (objective.max() == null ? "" : ", max " + number(objective.max())),
          readings(rollout.key(), objective, now));
    }
    return sections;
  }

  private static List<String> steps(
      RolloutSpec spec, RolloutStatus status, String phase, Instant now) {
    int current = status.wanted() == null ? 0 : status.wanted().step();
    List<List<String>> rows = new ArrayList<>();
    for (Step step : status.steps()) {
      int number = rows.size() + 1;
      String traffic = step.shadow() ? "shadow" : "weight " + step.weight() + "%";
      rows.add(
          List.of(
              String.valueOf(number),
              step.approval() ? "approval" : traffic,
              step.duration() == null ? "" : Durations.format(step.duration()),
              number < current
                  ? "passed"
                  : number > current ? "" : stepState(spec, status, phase, now)));
    }
    return TextTable.of(rows);
  }

  private static String stepState(
      RolloutSpec spec, RolloutStatus status, String phase, Instant now) {
    if (phase.equals(RolloutStatus.PROMOTING)) {
      return "passed";
    }
    if (status.outcome() != null) {
      return status.outcome().result().phase() + " (" + status.outcome().reason() + ")";
    }
    CanaryState.Reached reached = status.canary() == null ? null : status.canary().reached();
    if (status.stepStartedAt() == null || reached == null) {
      return "not reached yet";
    }
    String whole = spec.subject().kind().equals(Kinds.MACHINE_POOL.name()) ? "members" : "traffic";
    String share =
        status.wanted() != null && status.wanted().shadow()
            ? "a copy"
            : number(reached.weight()) + "%";
    return "running for %s, with %s of the %s"
        .formatted(DisplayText.age(status.stepStartedAt(), now), share, whole);
  }

  private static List<String> readings(ResourceKey rollout, Readings objective, Instant now) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("AGE", "STEP", "TARGET", "VALUE", "BOUNDS", "BAD/TOTAL", "STABLE", "VERDICT"));
    List<String> messages = new ArrayList<>();
    List<Reading> all = objective.readings();
    int earlier = Math.max(0, all.size() - READINGS_SHOWN);
    for (Reading reading : all.subList(earlier, all.size())) {
      rows.add(
          List.of(
              DisplayText.age(reading.at(), now),
              String.valueOf(reading.step()),
              reading.target(),
              number(reading.value()),
              reading.lower() == null
                  ? "-"
                  : number(reading.lower()) + " to " + number(reading.upper()),
              reading.total() == null ? "-" : reading.bad() + "/" + reading.total(),
              number(reading.stable()),
              Json.tree(reading.verdict()).asText() + " (" + reading.reason() + ")"));
      if (reading.message() != null) {
        messages.add(reading.message());
      }
    }
    List<String> lines = new ArrayList<>(TextTable.of(rows));
    if (earlier > 0) {
      lines.add(
          earlier
              + " earlier readings are in the console, and in `"
              + DisplayText.command("get", rollout)
              + " -o yaml`");
    }
    lines.addAll(messages);
    if (objective.forecast() != null) {
      lines.add(objective.forecast().message());
    }
    return lines;
  }

  private static String number(@Nullable Double value) {
    return value == null
        ? "-"
        : new BigDecimal(value, new MathContext(4)).stripTrailingZeros().toPlainString();
  }
}
