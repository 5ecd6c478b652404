package dev.slipway.gateway.console.view;

import dev.slipway.model.Json;
import dev.slipway.model.kinds.promotion.RolloutStatus.Reading;
import dev.slipway.model.kinds.promotion.RolloutStatus.Readings;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One objective of a Rollout.
 *
 * @param forecast how its errors come, and how long its evidence takes
 * @param lines the readings, newest first; they say in words what the plot shows
 */
public record ObjectiveView(
    String name,
    String limits,
    @Nullable String forecast,
    @Nullable ReadingsPlot plot,
    List<Line> lines) {
  /** One reading. */
  public record Line(
      Instant at,
      String time,
      int step,
      String value,
      String bounds,
      String counts,
      String stable,
      String verdict,
      BadgeColor color,
      String reason,
      String remark) {}

  static ObjectiveView of(Readings objective) {
    List<Reading> readings = objective.readings();
    List<Line> lines = new ArrayList<>();
    for (int i = readings.size() - 1; i >= 0; i--) {
      lines.add(line(readings.get(i)));
    }
    List<String> limits = new ArrayList<>();
    if (objective.min() != null) {
      limits.add("at least " + PageText.number(objective.min()));
    }
    if (objective.max() != null) {
      limits.add("at most " + PageText.number(objective.max()));
    }
    return new ObjectiveView(
        objective.name(),
        String.join(", ", limits),
        objective.forecast() == null ? null : objective.forecast().message(),
        readings.isEmpty() ? null : ReadingsPlot.of(objective),
        lines);
  }

  static BadgeColor colorOf(Verdict verdict) {
    return switch (verdict) {
      case PASS -> BadgeColor.GOOD;
      case UNDECIDED -> BadgeColor.BUSY;
      case NO_DATA -> BadgeColor.IDLE;
      case ELSEWHERE -> BadgeColor.HELD;
      case FAIL -> BadgeColor.BAD;
    };
  }

  private static Line line(Reading reading) {
    return new Line(
        reading.at(),
        PageText.clock(reading.at()),
        reading.step(),
        PageText.number(reading.value()),
        reading.upper() == null
            ? PageText.NOTHING
            : PageText.number(reading.lower()) + " to " + PageText.number(reading.upper()),
        reading.total() == null ? PageText.NOTHING : reading.bad() + " of " + reading.total(),
        PageText.number(reading.stable()),
        Json.tree(reading.verdict()).asText(),
        colorOf(reading.verdict()),
        reading.reason(),
        reading.message() != null ? reading.message() : "");
  }
}
