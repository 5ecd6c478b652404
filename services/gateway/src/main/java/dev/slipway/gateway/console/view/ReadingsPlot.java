package dev.slipway.gateway.console.view;

import dev.slipway.model.kinds.promotion.RolloutStatus.Reading;
import dev.slipway.model.kinds.promotion.RolloutStatus.Readings;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An objective's readings against its limits, in the coordinates of the page's SVG: pixels down,
 * and percent across, so that its text keeps its size at any width. Readings are evenly spaced and
 * not joined, so that no line is drawn through missing data.
 *
 * @param ticks values on the vertical axis
 * @param steps where each step's readings begin
 */
public record ReadingsPlot(
    List<Label> ticks,
    List<Label> limits,
    List<Label> steps,
    String firstTime,
    String lastTime,
    double radius,
    List<Mark> marks) {
  /** Text at a place along one axis. */
  public record Label(double at, String text) {}

  /**
   * One reading. A height is missing where the reading has no such value.
   *
   * @param lower with {@code upper}, its bounds, cut off at the edges of the plot
   */
  public record Mark(
      double x,
      @Nullable Integer y,
      @Nullable Integer lower,
      @Nullable Integer upper,
      @Nullable Integer stable,
      BadgeColor color) {}

  // The frame, as templates/tags/plot.html draws it.
  private static final int TOP = 24;
  private static final int BOTTOM = 204;

  // The share of a phone's width that a step needs for "step 12", and for "12".
  private static final int WIDE_STEP = 18;
  private static final int NARROW_STEP = 8;

  // Bounds are very wide at first, so they do not set the scale. This much room is left instead.
  private static final double HEADROOM = 1;

  private record Scale(double low, double high) {
    int heightOf(double value) {
      double share = Math.min(1, Math.max(0, (value - low) / (high - low)));
      return (int) Math.round(BOTTOM - share * (BOTTOM - TOP));
    }

    @Nullable Integer heightOrNone(@Nullable Double value) {
      return value == null || !Double.isFinite(value) ? null : heightOf(value);
    }

    Label label(double value, String prefix) {
      return new Label(heightOf(value), prefix + PageText.number(value));
    }
  }

  static ReadingsPlot of(Readings objective) {
    Scale scale = scaleOf(objective);
    List<Reading> readings = objective.readings();
    double width = 100.0 / readings.size();
    List<Mark> marks = new ArrayList<>();
    List<Label> steps = new ArrayList<>();
    for (int i = 0; i < readings.size(); i++) {
      Reading reading = readings.get(i);
      if (i == 0 || reading.step() != readings.get(i - 1).step()) {
        long count = readings.stream().filter(each -> each.step() == reading.step()).count();
        steps.add(new Label(rounded(i * width), stepLabel(reading.step(), count * width)));
      }
      marks.add(
          new Mark(
              rounded((i + 0.5) * width),
              scale.heightOrNone(reading.value()),
              scale.heightOrNone(reading.lower()),
              scale.heightOrNone(reading.upper()),
              scale.heightOrNone(reading.stable()),
              ObjectiveView.colorOf(reading.verdict())));
    }
    List<Label> limits = new ArrayList<>();
    if (objective.min() != null) {
      limits.add(scale.label(objective.min(), "min "));
    }
    if (objective.max() != null) {
      limits.add(scale.label(objective.max(), "max "));
    }
    return new ReadingsPlot(
        Stream.of(scale.low(), (scale.low() + scale.high()) / 2, scale.high())
            .map(value -> scale.label(value, ""))
            .toList(),
        limits,
        steps,
        PageText.clock(readings.get(0).at()),
        PageText.clock(readings.get(readings.size() - 1).at()),
        rounded(Math.min(4.5, 1.5 + width)),
        marks);
  }

  private static String stepLabel(int step, double share) {
    if (share < NARROW_STEP) {
      return "";
    }
    return (share < WIDE_STEP ? "" : "step ") + step;
  }

  private static double rounded(double value) {
    return Math.round(value * 100) / 100.0;
  }

  private static Scale scaleOf(Readings objective) {
    DoubleSummaryStatistics shown =
        Stream.concat(
                Stream.of(0.0, objective.min(), objective.max()),
                objective.readings().stream()
                    .flatMap(reading -> Stream.of(reading.value(), reading.stable())))
            .filter(Objects::nonNull)
            .mapToDouble(Double::doubleValue)
            .filter(Double::isFinite)
            .summaryStatistics();
    double span = shown.getMax() - shown.getMin();
    return new Scale(shown.getMin(), shown.getMax() + (span > 0 ? span * HEADROOM : 1));
  }
}
