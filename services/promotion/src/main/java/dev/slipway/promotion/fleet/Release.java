package dev.slipway.promotion.fleet;

import dev.slipway.model.kinds.fleet.FleetStatus;
import dev.slipway.model.kinds.fleet.FleetTemplate;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One frozen version of a Fleet. Each cluster's own values are frozen in its {@link FleetMember}.
 *
 * @param templateDigest keys the renderings, since the template is too large to hash in each run
 * @param pins by {@link FleetSources#idOf}
 * @param digest the same for a later release of the same content
 * @param verdicts of the stages that it has left
 */
@RecordBuilder
record Release(
    int number,
    Instant createdAt,
    FleetTemplate template,
    String templateDigest,
    Map<String, String> pins,
    String digest,
    String summary,
    State state,
    @Nullable String failure,
    Map<String, FleetStatus.Verdict> verdicts)
    implements ReleaseBuilder.With {

  enum State {
    ACTIVE,
    /** It has failed, and the clusters that took it keep it. */
    HALTED,
    /** It has failed, and the clusters that took it go back. */
    WITHDRAWN
  }

  boolean active() {
    return state == State.ACTIVE;
  }

  Release withVerdict(String stage, FleetStatus.Verdict verdict) {
    Map<String, FleetStatus.Verdict> more = new TreeMap<>(verdicts);
    more.put(stage, verdict);
    return withVerdicts(more);
  }
}
