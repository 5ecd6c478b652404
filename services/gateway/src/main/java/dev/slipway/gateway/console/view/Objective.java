package dev.slipway.gateway.console.view;

import dev.slipway.model.Json;
import dev.slipway.model.kinds.promotion.RolloutStatus.Reading;
import dev.slipway.model.kinds.promotion.RolloutStatus.Readings;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One objective of a Rollout.
 *
 * @param forecast how its errors come, and how long its evidence takes
 * @param lines the newest readings, newest first; they say in words what the plot shows
 */
public record Objective(
    String name, String limits, @Nullable String forecast, @Nullable Plot plot, List<Line> lines) {
  /** One reading. */
  public record Line(
      String time,
      int step,
      String value,
      String bounds,
      String counts,
      String stable,
      String verdict,
      Tone tone,
      String remark) {}

  private static final int LINES_SHOWN = 5;

  static Objective of(Readings objective) {
    List<Reading> readings = objective.readings();
    List<Line> lines = new ArrayList<>();
    for (int i = readings.size() - 1; i >= 0 && lines.size() < LINES_SHOWN; i--) {
      lines.add(line(readings.get(i)));
    }
    List<String> limits = new ArrayList<>();
    if (objective.min() != null) {
      limits.add("at least " + Text.number(objective.min()));
    }
    if (objective.max() != null) {
      limits.add("at most " + Text.number(objective.max()));
    }
    return new Objective(
        objective.name(),
        String.join(", ", limits),
        objective.forecast() == null ? null : objective.forecast().message(),
        readings.isEmpty() ? null : Plot.of(objective),
        lines);
  }

  static Tone toneOf(Verdict verdict) {
    return switch (verdict) {
      case PASS -> Tone.GOOD;
      case UNDECIDED -> Tone.BUSY;
      case NO_DATA -> Tone.IDLE;
      case ELSEWHERE -> Tone.HELD;
      case FAIL -> Tone.BAD;
    };
  }

  private static Line line(Reading reading) {
    return new Line(
        Text.clock(reading.at()),
        reading.step(),
        Text.number(reading.value()),
        reading.upper() == null
            ? Text.NOTHING
            : Text.number(reading.lower()) + " to " + Text.number(reading.upper()),
        reading.total() == null ? Text.NOTHING : reading.bad() + " of " + reading.total(),
        Text.number(reading.stable()),
        Json.tree(reading.verdict()).asText(),
        toneOf(reading.verdict()),
        reading.message() != null ? reading.message() : reading.reason());
  }
}
