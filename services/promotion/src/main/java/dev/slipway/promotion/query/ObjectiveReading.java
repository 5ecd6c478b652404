package dev.slipway.promotion.query;

import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.model.Obstacle;
import dev.slipway.promotion.evidence.StableBaseline;
import dev.slipway.promotion.evidence.WindowResult;
import org.jspecify.annotations.Nullable;

/**
 * What one window's queries gave for one objective.
 *
 * @param past if stable's was learnt with it
 */
public record ObjectiveReading(
    WindowResult seen, CounterCursor cursor, @Nullable StableBaseline past) {
  public static ObjectiveReading of(WindowResult seen) {
    return new ObjectiveReading(seen, CounterCursor.NONE, null);
  }

  public static ObjectiveReading missing(Obstacle why) {
    return of(new WindowResult.Missing(why));
  }

  public boolean hasData() {
    return !(seen instanceof WindowResult.Missing);
  }

  public ObjectiveReading with(StableBaseline learnt) {
    return new ObjectiveReading(seen, cursor, learnt);
  }

  /** Whether the query selected nothing, as it would with a misspelt name. */
  public boolean isEmpty() {
    return seen instanceof WindowResult.Missing missing
        && missing.why().is(QueryResult.Cause.EMPTY);
  }
}
