package dev.slipway.promotion.reading;

import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.promotion.evidence.Observation;
import dev.slipway.promotion.evidence.Past;
import org.jspecify.annotations.Nullable;

/**
 * What one reading brought of one objective.
 *
 * @param past if stable's was learnt with it
 */
public record Readout(Observation seen, Bookmark bookmark, @Nullable Past past) {
  public static Readout of(Observation seen) {
    return new Readout(seen, Bookmark.NONE, null);
  }

  public boolean hasData() {
    return !(seen instanceof Observation.Missing);
  }

  public Readout with(Past learnt) {
    return new Readout(seen, bookmark, learnt);
  }

  /** Whether the query selected nothing, as it would with a misspelt name. */
  public boolean isEmpty() {
    return seen instanceof Observation.Missing missing
        && missing.reason().equals(QueryResult.Cause.EMPTY.reason());
  }
}
